import { posix } from 'node:path';
import { finished } from 'node:stream/promises';
import { Fault } from '#contracts';
import { collect } from '../collect.ts';
import { fixedEnvironment } from '../environment.ts';
import type { CommandOutcome, Ending, SandboxCommand } from '../sandbox.ts';
import { secretFolderIn } from '../secret-folder.ts';
import { awaitExcess, watchContainer } from './container-holdings.ts';
import { containerLaunch, LAUNCHER } from './container-launcher.ts';
import {
  type Container,
  type ContainerProcess,
  EXIT_KILLED,
  GIT_SETTINGS_PATH,
  type ProcessSpec,
  runScript,
  WORKSPACE_PATH,
} from './container.ts';
import { SupervisorReports } from './supervisor-reports.ts';
import { STOP_SCRIPT, SUPERVISOR_SCRIPT } from './supervisor-script.ts';

/** How long the supervisor has to end a command before its whole container is removed. */
const STOP_WAIT_MS = 10_000;
const LINGER_MS = 1_000;
/** The unit of `ulimit -f`. */
const BLOCK_BYTES = 512;
const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
/** In a container that is its own. */
const ISOLATED_HOME = '/tmp/home';
/** The engine may not see the service's files, so the launcher comes in on standard input. */
const RECEIVE = `cat >${LAUNCHER} && chmod 700 ${LAUNCHER}`;

const launchers = new WeakMap<Container, Promise<unknown>>();

const keepsInput = ({ input, terminal }: SandboxCommand): boolean => Boolean(input ?? terminal);

function specFor(command: SandboxCommand, marker: string, wrapper: string[]): ProcessSpec {
  const { workspace, isolated, secretFiles = {}, secretFolderVariable, allowance } = command;
  const secretNames = Object.keys(secretFiles);
  const badName = secretNames.find((name) => !VARIABLE_NAME.test(name));
  if (badName !== undefined) throw new Fault('tool_failed', `${badName} is not a variable's name.`);

  const temporary = isolated ? ISOLATED_HOME : '/tmp';
  const secretFolder = isolated ? secretFolderIn(temporary) : '';
  const environment = {
    ...fixedEnvironment(command),
    HOME: workspace.access === 'ro' || isolated ? temporary : WORKSPACE_PATH,
    TMPDIR: temporary,
    XDG_CACHE_HOME: '/tmp/cache',
    npm_config_cache: '/tmp/cache/npm',
    ...(command.home?.gitSettings && !isolated && { GIT_CONFIG_SYSTEM: GIT_SETTINGS_PATH }),
    ...command.environment,
    ...(secretFolderVariable && { [secretFolderVariable]: secretFolder }),
    ...secretFiles,
  };
  const words = [
    marker,
    keepsInput(command) ? 'input' : '',
    command.keepsChildren ? 'keeps' : '',
    isolated ? ISOLATED_HOME : '',
    posix.join(WORKSPACE_PATH, command.workingDirectory ?? ''),
    secretFolder,
    secretNames.join(' '),
    allowance ? String(Math.floor(allowance.fileBytesMax / BLOCK_BYTES)) : '',
  ];
  const argv = ['/bin/sh', '-c', SUPERVISOR_SCRIPT, 'sh', ...words, ...wrapper, ...command.argv];
  return { argv, environment, terminal: command.terminal };
}

/** The words that put the command under the launcher, if it needs one. */
async function wrapperFor(container: Container, command: SandboxCommand): Promise<string[]> {
  const launch = await containerLaunch(command);
  if (!launch) return [];
  const received =
    launchers.get(container) ??
    launch.launcher().then((bytes) => runScript(container, RECEIVE, [], bytes));
  launchers.set(container, received);
  await received.catch((error: unknown) => {
    launchers.delete(container);
    throw error;
  });
  return launch.beforeCommand;
}

/** containerd holds an ended process's connection open for as long as input waits to be read. */
function hangUpAfterEnd(started: ContainerProcess, reports: SupervisorReports): NodeJS.Timeout {
  let wasOver = false;
  return setInterval(() => {
    const isOver = reports.ending !== undefined && !started.stderr.isPaused();
    if (wasOver && isOver) started.disconnect();
    wasOver = isOver;
  }, LINGER_MS);
}

/** Waits for the command's end, and brings that about on timeout, cancel or revocation. */
async function follow(
  container: Container,
  started: ContainerProcess,
  reports: SupervisorReports,
  command: SandboxCommand,
): Promise<CommandOutcome> {
  const running = new AbortController();
  let lastResort: NodeJS.Timeout | undefined;
  const abandon = (): void => {
    void container.remove().catch(() => undefined);
    started.disconnect();
  };
  const stop = (): void => {
    if (running.signal.aborted || lastResort) return;
    lastResort = setTimeout(abandon, STOP_WAIT_MS);
    // Any sooner, there would be nothing to end yet.
    reports.started
      .then(async ({ supervisor }) => {
        if (keepsInput(command)) await runScript(container, STOP_SCRIPT, [String(supervisor)]);
        else started.stdin.end();
      })
      .catch(() => undefined);
  };
  const { allowance, onStart } = command;
  if (allowance) {
    void allowance.revoked.then(stop);
    watchContainer(container, allowance, running.signal).catch(stop);
  }
  let excess: Ending | undefined;
  void awaitExcess(container, command, running.signal).then((found) => {
    excess = found;
    if (found) stop();
  });
  // A terminal would echo early input ahead of the supervisor's first line.
  void reports.started.then(({ pid }) => {
    command.input?.pipe(started.stdin);
    onStart?.(pid);
  });

  const [stdout, stderr] = [started.stdout.pipe(reports), started.stderr];
  const exited = Promise.all([finished(stdout), finished(stderr)]).then(() => EXIT_KILLED);
  const lingering = command.input && hangUpAfterEnd(started, reports);
  const outcome = await collect({ stdout, stderr, exited }, command, stop).finally(() => {
    running.abort();
    clearTimeout(lastResort);
    clearInterval(lingering);
    started.disconnect();
  });
  return { ...outcome, ending: excess ?? outcome.ending };
}

/** Undefined if the container has gone, and so nothing ran. */
export async function runInContainer(
  container: Container,
  command: SandboxCommand,
): Promise<CommandOutcome | undefined> {
  const reports = new SupervisorReports();
  const spec = specFor(command, reports.marker, await wrapperFor(container, command));
  const startedAtMs = Date.now();
  const started = await container.exec(spec);
  if (!started) return undefined;
  const outcome = { ...(await follow(container, started, reports, command)), ...reports.ending };

  if (!reports.ending) {
    const exitCode = await started.exitCode();
    if (exitCode === undefined && outcome.ending === 'exited') {
      throw new Fault('outcome_unknown', 'The container went away while the command ran.');
    }
    outcome.exitCode = exitCode ?? EXIT_KILLED;
    // The supervisor was killed, so another must end what it left.
    await runScript(container, STOP_SCRIPT, ['0']).catch(() => container.remove());
  }
  const wasKilled = outcome.ending === 'exited' && outcome.exitCode === EXIT_KILLED;
  const lackedMemory = wasKilled && (await container.lackedMemory(startedAtMs));
  return lackedMemory ? { ...outcome, ending: 'memory' } : outcome;
}
