import type { Path, Problem, Snapshot } from '#config';
import { unseenIn } from '../unseen-text.ts';
import { policiesOf, type Proposal } from './check.ts';

/** Callers must spell an id exactly, so one that looks like another is a mistake. */
export function* checkIds({ snapshot }: Proposal): Generator<Problem> {
  for (const [path, ids] of idsOf(snapshot)) {
    const byLook = new Map<string, string>();
    for (const id of ids) {
      const place = { path: [...path, id] };
      const look = id.normalize('NFKC').toLowerCase();
      const [unseen, twin] = [unseenIn(id), byLook.get(look)];
      byLook.set(look, id);
      if (unseen) yield { ...place, message: `is a name that ${unseen}` };
      else if (twin !== undefined) {
        yield { ...place, message: `looks like "${twin}", but is another name`, warning: true };
      } else if (/\*|, /.test(id) && path.at(-1) !== 'rules' && path.at(-1) !== 'teams') {
        const message = 'is taken as one exact name, and not as a pattern or a list';
        yield { ...place, message, warning: true };
      }
    }
  }
}

function* idsOf(snapshot: Snapshot): Generator<[Path, string[]]> {
  const { agents, teams, mcp_servers } = snapshot.config;
  yield [['agents'], Object.keys(agents)];
  yield [['teams'], Object.keys(teams)];
  for (const [name, { user_grants }] of Object.entries(mcp_servers)) {
    yield [['mcp_servers', name, 'user_grants'], Object.keys(user_grants)];
  }
  for (const [path, { by_provider, by_group, rules }] of policiesOf(snapshot)) {
    yield [[...path, 'by_provider'], Object.keys(by_provider)];
    yield [[...path, 'by_group'], Object.keys(by_group)];
    yield [[...path, 'rules'], rules.map(({ name }) => name)];
  }
}
