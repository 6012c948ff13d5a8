import type { ReactNode } from 'react';
import { useAgentNames, useRead } from '../api/hooks.ts';
import { SuggestionContext } from './plain-fields.tsx';

const AGENT_FIELDS = ['agent_id', 'agent_ids', 'agent_grants', 'lead', 'members', 'assignee'];
const TOOL_FIELDS = ['allow', 'deny', 'also_allow', 'forbid', 'tools'];

/** Offers the tenant's agents, tools and groups in the fields that take them. */
export function Suggested({ children }: { children: ReactNode }): ReactNode {
  const agents = useAgentNames();
  const tools = useRead('GET ~/tools', {}).data?.items ?? [];
  const entries = new Set([
    ...tools.map(({ name }) => name),
    ...tools.flatMap(({ groups }) => groups.map((group) => `group:${group}`)),
    ...tools.map(({ capability }) => `capability:${capability}`),
  ]);
  const suggestions = new Map([
    ...AGENT_FIELDS.map((field) => [field, agents] as const),
    ...TOOL_FIELDS.map((field): [string, string[]] => [field, [...entries]]),
  ]);
  return <SuggestionContext value={suggestions}>{children}</SuggestionContext>;
}
