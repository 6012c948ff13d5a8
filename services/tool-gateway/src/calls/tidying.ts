import { readCommandLine } from '#shell-guard';
import type { Admitted } from './attempt.ts';

const PROGRAMS = new Set(['rm', 'rmdir', 'unlink', 'cd', 'ls', 'du', 'cat', 'head', 'tail', 'wc']);
const ACTIONS = new Set(['list', 'get', 'status', 'delete', 'remove', 'cancel']);

/** Whether a call only reads or deletes, which a tenant may do past its journal's quota. */
export function isTidying({ tool, args: { command, action } }: Admitted): boolean {
  if (tool.capability === 'read-only') return true;
  if (tool.source !== 'builtin') return false;
  if (tool.name !== 'exec') return typeof action === 'string' && ACTIONS.has(action);
  return (
    typeof command === 'string' &&
    readCommandLine(command).every(({ program }) => PROGRAMS.has(program))
  );
}
