import { own, PROFILES, type ToolLists } from '#config';
import type { CallContext, DecisionStep, ToolSpec } from '#contracts';
import { step } from './decision.ts';
import { entryFor, matchesAny, removingEntryFor } from './entries.ts';
import type { Level } from './levels.ts';

/** A set of lists that applies to this caller. */
interface Scope {
  kind: 'own' | 'provider' | 'group';
  level: Level;
  lists: ToolLists;
  label: string;
  source: string[];
}

/** The seven steps, in order. Each names the scopes that it reads, and which of their lists. */
const NARROWING: {
  name: string;
  kind: Scope['kind'];
  levels: Level['name'][];
  reads: ('profile' | 'allow')[];
}[] = [
  { name: 'global_profile', kind: 'own', levels: ['platform', 'tenant'], reads: ['profile'] },
  {
    name: 'provider_profile',
    kind: 'provider',
    levels: ['platform', 'tenant'],
    reads: ['profile'],
  },
  { name: 'global_allow', kind: 'own', levels: ['platform', 'tenant'], reads: ['allow'] },
  { name: 'provider_allow', kind: 'provider', levels: ['platform', 'tenant'], reads: ['allow'] },
  { name: 'agent_allow', kind: 'own', levels: ['agent'], reads: ['profile', 'allow'] },
  {
    name: 'agent_provider_allow',
    kind: 'provider',
    levels: ['agent'],
    reads: ['profile', 'allow'],
  },
  {
    name: 'group_allow',
    kind: 'group',
    levels: ['platform', 'tenant', 'agent'],
    reads: ['profile', 'allow'],
  },
];

/** Narrows, denies, then restores. Appends what acted to `steps`; returns the removal that stands. */
export function runAllowPipeline(
  levels: readonly Level[],
  context: CallContext,
  tool: ToolSpec,
  steps: DecisionStep[],
): DecisionStep | undefined {
  // `flatMap` would take as long as all the rest.
  const scopes: Scope[] = [];
  for (const level of levels) scopes.push(...scopesOf(level, context));
  const removal = narrow(scopes, tool, steps) ?? listed(scopes, 'deny', tool, steps);
  return removal && !listed(scopes, 'also_allow', tool, steps) ? removal : undefined;
}

function scopesOf(level: Level, { provider, group_id }: CallContext): Scope[] {
  const { name, policy, source } = level;
  const scopes: Scope[] = [{ kind: 'own', level, lists: policy, label: `the ${name}`, source }];
  const add = (kind: 'provider' | 'group', key: string): void => {
    const lists = own(policy[`by_${kind}`], key);
    const label = `the ${name}, for ${kind} ${key}`;
    if (lists) scopes.push({ kind, level, lists, label, source: [...source, `by_${kind}`, key] });
  };
  if (provider) add('provider', provider);
  if (group_id) add('group', group_id);
  return scopes;
}

function narrow(scopes: Scope[], tool: ToolSpec, steps: DecisionStep[]): DecisionStep | undefined {
  for (const { name, kind, levels, reads } of NARROWING) {
    for (const scope of scopes) {
      if (scope.kind !== kind || !levels.includes(scope.level.name)) continue;
      for (const list of reads) {
        const entries = list === 'allow' ? scope.lists.allow : profileOf(scope, scopes);
        if (!entries) continue;
        const kept = matchesAny(entries, tool);
        const what = list === 'allow' ? 'allow list' : `profile "${scope.lists.profile}"`;
        const detail = `${tool.name} is ${kept ? '' : 'not '}in the ${what} of ${scope.label}.`;
        steps.push(step(name, kept ? 'kept' : 'removed', detail, [...scope.source, list]));
        if (!kept) return steps.at(-1);
      }
    }
  }
  return undefined;
}

/** A provider's profile takes the place of the global one at its own level, and at no other. */
function profileOf({ kind, level, lists }: Scope, scopes: Scope[]): string[] | undefined {
  if (!lists.profile) return undefined;
  const overrides = (other: Scope): boolean =>
    other.kind === 'provider' && other.level === level && other.lists.profile !== undefined;
  const replaced = kind === 'own' && level.name !== 'agent' && scopes.some(overrides);
  return replaced ? undefined : PROFILES[lists.profile];
}

function listed(
  scopes: Scope[],
  list: 'deny' | 'also_allow',
  tool: ToolSpec,
  steps: DecisionStep[],
): DecisionStep | undefined {
  for (const { lists, label, source } of scopes) {
    const entry = (list === 'deny' ? removingEntryFor : entryFor)(lists[list], tool);
    if (entry === undefined) continue;
    const detail = `${tool.name} matches "${entry}" in the ${list} list of ${label}.`;
    steps.push(step(list, list === 'deny' ? 'removed' : 'restored', detail, [...source, list]));
    return steps.at(-1);
  }
  return undefined;
}
