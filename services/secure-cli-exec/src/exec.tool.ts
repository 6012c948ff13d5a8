import { z } from 'zod';
import { PREPARATION_SECONDS_MAX, refuse } from '#contracts';
import {
  EXEC_SECONDS_DEFAULT,
  EXEC_SECONDS_MAX,
  execTimeoutFor,
  usableTimeout,
} from '#policy-engine';
import { classifyCommand } from '#shell-guard';
import { defineTool } from '#tool-kit';
import type { CliRunner } from './credentialed/cli-runner.ts';
import type { LastingSandboxes } from './lasting/lasting-sandboxes.ts';
import type { CommandRunner } from './running/command-runner.ts';

/** A timer for longer would fire at once. */
const TIMER_MS_MAX = 2 ** 31 - 1;

export interface ExecDeps {
  commands: CommandRunner;
  clis: CliRunner;
  sandboxes: LastingSandboxes;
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
  timeoutMs: (EXEC_SECONDS_MAX + PREPARATION_SECONDS_MAX) * 1000,
  input: z.strictObject({
    command: z.string().min(1),
    working_dir: z.string().optional().describe('A folder, relative to the workspace root.'),
    timeout_seconds: z
      .int()
      .min(1)
      .optional()
      .describe('Up to 600, or the configured timeout. More counts as the most allowed.'),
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
        .max(EXEC_SECONDS_MAX)
        .default(EXEC_SECONDS_DEFAULT)
        .describe('Once set, no call can ask for more. Containers use sandbox.timeout_sec.'),
    }),
  ),
  async run(args, context, { commands, clis }: ExecDeps) {
    const { command, working_dir: workingDirectory, background, terminal } = args;
    const { snapshot, caller } = context;
    const registered = snapshot.config.secure_cli.filter(({ enabled }) => enabled);
    const names = registered.map(({ binary_name }) => binary_name);
    const use = classifyCommand(command, names);
    if (use.kind === 'refused') return refuse('denied', use.reason);
    if (use.kind === 'credentialed') {
      if (!background && !terminal)
        return clis.run({ ...use, workingDirectory, askedSeconds: args.timeout_seconds }, context);
      const cause = `${use.binary} is a credentialed CLI, which takes no input and ends with its call.`;
      return refuse('invalid_arguments', `${cause} Leave out background and terminal.`);
    }

    const request = { command, workingDirectory, terminal };
    if (background) {
      const wantedMs = (args.timeout_seconds ?? Infinity) * 1000;
      const timeoutMs = wantedMs > TIMER_MS_MAX ? Infinity : wantedMs;
      return commands.startShell({ ...request, timeoutMs }, context);
    }
    const { seconds, secondsMax, setting } = execTimeoutFor(snapshot, caller.context.agent_id);
    const granted = Math.min(args.timeout_seconds ?? seconds, secondsMax);
    const timeoutMs = granted * 1000;
    const limit =
      granted < secondsMax
        ? `Set timeout_seconds for up to ${secondsMax} s. `
        : `That is the most that ${setting} allows. `;
    const input = terminal ? ' If it waited for input, do that too, and write with process.' : '';
    const timeoutAdvice = `${limit}For longer work, set background.${input}`;
    return commands.runShell({ ...request, timeoutMs, timeoutAdvice }, context);
  },
});
