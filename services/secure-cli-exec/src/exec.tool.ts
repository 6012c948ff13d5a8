import { z } from 'zod';
import { sandboxFor } from '#config';
import { PREPARATION_SECONDS_MAX, refuse } from '#contracts';
import { classifyCommand } from '#shell-guard';
import { defineTool } from '#tool-kit';
import type { CliRunner } from './credentialed/cli-runner.ts';
import type { CommandRunner } from './running/command-runner.ts';

const TIMEOUT_SECONDS = 60;
const TIMEOUT_SECONDS_MAX = 3_600;

export interface ExecDeps {
  commands: CommandRunner;
  clis: CliRunner;
}

/** Saving refuses a bad value. One that is in force all the same must not stop every command. */
function usableTimeout(value: unknown): number | undefined {
  const isValid = typeof value === 'number' && Number.isInteger(value) && value >= 1;
  return isValid ? Math.min(value, TIMEOUT_SECONDS_MAX) : undefined;
}

export const execTool = defineTool({
  name: 'exec',
  description:
    'Run a shell command in the workspace, inside a sandbox, and get its output. It has no ' +
    'input, and nothing that it starts outlives the call. Use $TMPDIR for temporary files.',
  capability: 'mutating',
  groups: ['runtime'],
  aliases: ['bash', 'Bash'],
  paths: ['working_dir'],
  timeoutMs: (TIMEOUT_SECONDS_MAX + PREPARATION_SECONDS_MAX) * 1000,
  input: z.strictObject({
    command: z.string().min(1),
    working_dir: z.string().optional().describe('A folder, relative to the workspace root.'),
  }),
  settings: z.preprocess(
    (given: { timeout_seconds?: unknown }) => ({
      timeout_seconds: usableTimeout(given.timeout_seconds),
    }),
    z.strictObject({
      timeout_seconds: z
        .int()
        .min(1)
        .max(TIMEOUT_SECONDS_MAX)
        .default(TIMEOUT_SECONDS)
        .describe('The docker sandbox uses its own timeout_sec.'),
    }),
  ),
  async run({ command, working_dir: workingDirectory }, context, { commands, clis }: ExecDeps) {
    const { snapshot, caller, settings } = context;
    const registered = snapshot.config.secure_cli.filter(({ enabled }) => enabled);
    const names = registered.map(({ binary_name }) => binary_name);
    const use = classifyCommand(command, names);
    if (use.kind === 'refused') return refuse('denied', use.reason);
    if (use.kind === 'credentialed') return clis.run({ ...use, workingDirectory }, context);

    const { backend, timeout_sec } = sandboxFor(snapshot, caller.context.agent_id);
    const seconds = backend === 'docker' ? timeout_sec : settings.timeout_seconds;
    return commands.runShell({ command, workingDirectory, timeoutMs: seconds * 1000 }, context);
  },
});
