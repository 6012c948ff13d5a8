import type { SandboxCommand } from './sandbox.ts';

export const SYSTEM_PATH = [
  '/usr/local/sbin',
  '/usr/local/bin',
  '/usr/sbin',
  '/usr/bin',
  '/sbin',
  '/bin',
];

/** What every command gets, in every backend. None of it comes from the service's environment. */
export const fixedEnvironment = ({ terminal }: SandboxCommand): Record<string, string> => ({
  LANG: 'C.UTF-8',
  TERM: terminal ? 'xterm' : 'dumb',
  PAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  // As root, tar restores owners and fails, since the sandbox has no capability for that.
  TAR_OPTIONS: '--no-same-owner',
});
