#!/usr/bin/env node
import { Command } from 'commander';
import { messageOf, VERSION } from '#contracts';
import { COMMANDS } from './commands.ts';

const program = new Command('toolplane')
  .description("Runs LLM agents' tool calls: judged, limited, recorded and scrubbed.")
  .version(VERSION)
  .showSuggestionAfterError();
for (const register of COMMANDS) register(program);

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : 1),
);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`toolplane: ${messageOf(error)}`);
  process.exitCode = 1;
}
