import { createContext, type ReactNode } from 'react';
import { useAgentNames, useRead } from '../api/hooks.ts';

// oxfmt-ignore
const AGENT_FIELDS = [
  'agent_id', 'agent_ids', 'agent_grants', 'lead', 'members', 'assignee', 'source', 'target',
];
const TOOL_FIELDS = ['allow', 'deny', 'also_allow', 'forbid', 'tools'];
const GRANT_FIELDS = ['tool_allow', 'tool_deny'];

/** Values to offer, by the name of the field. */
export const SuggestionContext = createContext<ReadonlyMap<string, string[]>>(new Map());

interface SuggestedProps {
  /** The group of the tools that a grant can name. */
  group?: string;
  children: ReactNode;
}

/** Offers the tenant's agents, tools and groups in the fields that take them. */
export function Suggested({ group = '', children }: SuggestedProps): ReactNode {
  const agents = useAgentNames();
  const tools = useRead('GET ~/tools', {}).data?.items ?? [];
  const names = tools.map(({ name }) => name);
  const entries = new Set([
    ...names,
    ...tools.flatMap(({ groups }) => groups.map((each) => `group:${each}`)),
    ...tools.map(({ capability }) => `capability:${capability}`),
  ]);
  const grantable = tools.filter(({ groups }) => groups.includes(group)).map(({ name }) => name);
  const suggestions = new Map([
    ...AGENT_FIELDS.map((field) => [field, agents] as const),
    ...TOOL_FIELDS.map((field): [string, string[]] => [field, [...entries]]),
    ...GRANT_FIELDS.map((field) => [field, grantable] as const),
    ['settings', names],
  ]);
  return <SuggestionContext value={suggestions}>{children}</SuggestionContext>;
}
