import { z } from 'zod';
import { sandboxFor } from '#config';
import { PREPARATION_SECONDS_MAX, refuse } from '#contracts';
import { classifyCommand } from '#shell-guard';
import { defineTool } from '#tool-kit';
import type { CliRunner } from './credentialed/cli-runner.ts';
import type { LastingSandboxes } from './lasting/lasting-sandboxes.ts';
import type { CommandRunner } from './running/command-runner.ts';

const TIMEOUT_SECONDS = 60;
const TIMEOUT_SECONDS_MAX = 3_600;
/** A timer for longer would fire at once. */
const TIMER_MS_MAX = 2 ** 31 - 1;

export interface ExecDeps {
  commands: CommandRunner;
  clis: CliRunner;
  sandboxes: LastingSandboxes;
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
    'input, and nothing that it starts outlives the call. For a server, a watcher, a long job or ' +
    'a program that needs input, set background, and then use the tool process.',
  capability: 'mutating',
  groups: ['runtime'],
  aliases: ['bash', 'Bash'],
  paths: ['working_dir'],
  timeoutMs: (TIMEOUT_SECONDS_MAX + PREPARATION_SECONDS_MAX) * 1000,
  input: z.strictObject({
    command: z.string().min(1),
    working_dir: z.string().optional().describe('A folder, relative to the workspace root.'),
    timeout_seconds: z
      .int()
      .min(1)
      .optional()
      .describe('It cannot pass the configured timeout, which binds no background command.'),
    background: z.boolean().optional().describe('Answer at once with a process_id, and run on.'),
    terminal: z.boolean().optional().describe('For a program that needs a terminal.'),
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
  async run(args, context, { commands, clis }: ExecDeps) {
    const { command, working_dir: workingDirectory, background, terminal } = args;
    const wantedMs = (args.timeout_seconds ?? Infinity) * 1000;
    const { snapshot, caller, settings } = context;
    const registered = snapshot.config.secure_cli.filter(({ enabled }) => enabled);
    const names = registered.map(({ binary_name }) => binary_name);
    const use = classifyCommand(command, names);
    if (use.kind === 'refused') return refuse('denied', use.reason);
    if (use.kind === 'credentialed') {
      if (!background && !terminal)
        return clis.run({ ...use, workingDirectory, wantedMs }, context);
      const cause = `${use.binary} is a credentialed CLI, which takes no input and ends with its call.`;
      return refuse('invalid_arguments', `${cause} Leave out background and terminal.`);
    }

    const request = { command, workingDirectory, terminal };
    if (background) {
      const timeoutMs = wantedMs > TIMER_MS_MAX ? Infinity : wantedMs;
      return commands.startShell({ ...request, timeoutMs }, context);
    }
    const { backend, timeout_sec } = sandboxFor(snapshot, caller.context.agent_id);
    const seconds = backend === 'docker' ? timeout_sec : settings.timeout_seconds;
    const timeoutMs = Math.min(wantedMs, seconds * 1000);
    const setting = backend === 'docker' ? 'sandbox.timeout_sec' : 'settings.exec.timeout_seconds';
    const limit = wantedMs >= seconds * 1000 ? `That is the most that ${setting} allows. ` : '';
    const timeoutAdvice = `${limit}For longer work, set background.`;
    return commands.runShell({ ...request, timeoutMs, timeoutAdvice }, context);
  },
});
