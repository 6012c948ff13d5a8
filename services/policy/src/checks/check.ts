import type { Path, Problem, Snapshot, ToolPolicy } from '#config';
import type { JsonObject, ToolSpec } from '#contracts';

/** One scope as it would be saved, with real secrets. The platform looks like a bare tenant. */
export interface Proposal {
  snapshot: Snapshot;
  isPlatform: boolean;
  /** As written, without defaults. */
  document: JsonObject;
  /** The scope as it is saved now. What a newer check would refuse in it only gets a warning. */
  stored: JsonObject;
  builtinTools: readonly ToolSpec[];
}

/** Finds what the schema cannot. Paths start inside the scope, as in `['custom_tools', name]`. */
export type Check = (proposal: Proposal) => Iterable<Problem>;

/** The scope's own tool policy, then each agent's. */
export function policiesOf({ config }: Snapshot): [Path, ToolPolicy][] {
  const ofAgents = Object.entries(config.agents).map(([id, { tools }]): [Path, ToolPolicy] => [
    ['agents', id, 'tools'],
    tools,
  ]);
  return [[['tools'], config.tools], ...ofAgents];
}
