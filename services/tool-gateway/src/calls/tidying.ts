import { type Command, readCommandLine } from '#shell-guard';
import type { Admitted } from './attempt.ts';

const DELETERS = new Set(['rm', 'rmdir', 'unlink']);
const READERS = new Set(['cd', 'ls', 'du', 'cat', 'head', 'tail', 'wc', 'grep', 'sort']);
const FIND_WRITES_REPORT = /^-f(print|ls)/;
const ACTIONS = new Set(['list', 'get', 'status', 'delete', 'remove', 'cancel', 'stop']);

/** Whether a call only reads or deletes, which a tenant may do past its journal's quota. */
export function isTidying({ tool, args: { command, action } }: Admitted): boolean {
  if (tool.capability === 'read-only') return true;
  if (tool.source !== 'builtin') return false;
  if (tool.name !== 'exec') return typeof action === 'string' && ACTIONS.has(action);
  return typeof command === 'string' && readCommandLine(command).every(readsOrDeletes);
}

/** A redirection is a command of its own, with no program. */
function readsOrDeletes({ program, args, writes, hazard }: Command): boolean {
  if (DELETERS.has(program)) return true;
  // What its `-exec` runs is a command of its own.
  if (program === 'find') return !args.some((arg) => FIND_WRITES_REPORT.test(arg));
  const isReader = READERS.has(program) || (program === '' && !hazard);
  return isReader && writes.every((path) => path === '/dev/null');
}
