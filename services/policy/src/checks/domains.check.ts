import { settingsFor, type Problem } from '#config';
import type { JsonObject } from '#contracts';
import { listOf } from '../ceilings/limits.ts';
import { levelsIn, type Proposal } from './check.ts';

const LISTS = ['allowed_domains', 'blocked_domains'];

export function* checkDomains({ snapshot }: Proposal): Generator<Problem> {
  for (const [level, { settings }, agentId] of levelsIn(snapshot)) {
    const { web_fetch: given } = settings;
    if (!given) continue;
    const path = [...level, 'settings', 'web_fetch'];
    const above =
      agentId === ''
        ? snapshot.platform.settings.web_fetch
        : settingsFor(snapshot, '', 'web_fetch').value;
    for (const problem of [...inLists(given), ...dropped(given, above ?? {})]) {
      yield { ...problem, path: [...path, ...problem.path] };
    }
  }
}

function* inLists(settings: JsonObject): Generator<Problem> {
  if (settings.policy === 'allow_all' && listOf(settings.allowed_domains).length > 0) {
    const message = 'has no effect, since policy is allow_all';
    yield { path: ['allowed_domains'], message, warning: true };
  }
  for (const list of LISTS) {
    for (const [index, entry] of listOf(settings[list]).entries()) {
      if (!/[,;|?#]|^\./.test(entry)) continue;
      const message = `is "${entry}", which matches no host. Write a list, as in [a.com, "*.b.com"]`;
      yield { path: [list, String(index)], message };
    }
  }
}

/** The most specific entry wins whole, so a list that it leaves out is gone. */
function* dropped(settings: JsonObject, above: JsonObject): Generator<Problem> {
  for (const list of LISTS) {
    const isMeant = list in settings || (list === 'allowed_domains' && 'policy' in settings);
    if (isMeant || listOf(above[list]).length === 0) continue;
    const message = `leaves out ${list}, so that of the level above does not hold here. Repeat it`;
    yield { path: [], message, warning: true };
  }
}
