import type { Command } from 'commander';
import { registerCall } from './commands/call.command.ts';
import { registerServe } from './commands/serve.command.ts';
import { registerUp } from './commands/up.command.ts';

/** In the order of `--help`. A command imports what is heavy only once it runs. */
export const COMMANDS: ((program: Command) => void)[] = [registerUp, registerServe, registerCall];
