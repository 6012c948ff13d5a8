import type { Problem } from '#config';
import type { Proposal } from './check.ts';

export function* checkKeys({ snapshot: { config } }: Proposal): Generator<Problem> {
  const names = new Map<string, string>();
  for (const [name, { key, kind, agent_ids }] of Object.entries(config.keys)) {
    const twin = names.get(key);
    if (twin) yield { path: ['keys', name, 'key'], message: `is the same key as ${twin}` };
    names.set(key, name);
    const path = ['keys', name, 'agent_ids'];
    if ((kind === 'admin' || kind === 'viewer') && agent_ids.length > 0) {
      yield { path, message: `cannot limit a key of kind ${kind}, which covers the whole tenant` };
    }
  }
}
