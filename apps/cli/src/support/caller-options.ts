import type { Command } from 'commander';
import type { ClientOptions } from './api.ts';

export interface CallerOptions extends ClientOptions {
  user?: string;
  session?: string;
  context?: string[];
}

/** Adds the options that say, beside the agent, who calls. */
export const withCallerOptions = (command: Command): Command =>
  command
    .option('--user <id>', 'the user, whose workspace it is')
    .option('--session <key>', 'the session')
    .option(
      '--context <name=value>',
      'any other field of the context; repeatable',
      (pair: string, all?: string[]) => [...(all ?? []), pair],
    );

export function splitPair(word: string): [name: string, value: string] {
  const at = word.indexOf('=');
  if (at < 1) throw new Error(`"${word}" is not name=value.`);
  return [word.slice(0, at), word.slice(at + 1)];
}
