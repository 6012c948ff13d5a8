import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { posix } from 'node:path';
import { type Duplex, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { Fault } from '#contracts';
import { FIXED_ENVIRONMENT } from '../environment.ts';
import { OutputCapture } from '../output-capture.ts';
import type { CommandOutcome, SandboxCommand } from '../sandbox.ts';
import { secretFolderIn } from '../secret-folder.ts';
import { watchForStop } from '../stop.ts';
import { watchContainer } from './container-holdings.ts';
import { WORKSPACE_PATH } from './container-plan.ts';
import { type ContainerSeal, containerSeal } from './container-seal.ts';
import type { DockerEngine } from './docker-engine.ts';
import { SUPERVISOR_SCRIPT } from './supervisor-script.ts';

/** How long the supervisor has to end a command before its whole container is removed. */
const STOP_WAIT_MS = 5_000;
const EXIT_POLL_MS = 20;
const EXIT_POLL_COUNT_MAX = 250;
const EXIT_KILLED = 137;
/** The unit of `ulimit -f`. */
const BLOCK_BYTES = 512;
const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

function execOptionsFor(command: SandboxCommand, seal?: ContainerSeal): Docker.ExecCreateOptions {
  const { workspace, isolated, secretFiles = {}, workingDirectory = '' } = command;
  const secretNames = Object.keys(secretFiles);
  const badName = secretNames.find((name) => !VARIABLE_NAME.test(name));
  if (badName !== undefined) throw new Fault('tool_failed', `${badName} is not a variable's name.`);

  const scratch = `/tmp/toolplane-${randomUUID()}`;
  const { secretFolderVariable } = command;
  const secretFolder = isolated || secretNames.length > 0 ? secretFolderIn(scratch) : '';
  const directory = posix.join(WORKSPACE_PATH, workingDirectory);
  const environment = {
    ...FIXED_ENVIRONMENT,
    HOME: workspace.access === 'ro' || isolated ? scratch : WORKSPACE_PATH,
    TMPDIR: scratch,
    XDG_CACHE_HOME: '/tmp/cache',
    npm_config_cache: '/tmp/cache/npm',
    ...command.environment,
    ...(secretFolderVariable && { [secretFolderVariable]: secretFolder }),
    ...secretFiles,
  };
  const supervisor = ['/bin/sh', '-c', SUPERVISOR_SCRIPT, 'sh', scratch, directory];
  const { allowance } = command;
  const fileBlocksMax = allowance ? String(Math.floor(allowance.fileBytesMax / BLOCK_BYTES)) : '';
  return {
    Cmd: [
      ...(seal?.beforeSupervisor ?? []),
      ...supervisor,
      secretFolder,
      secretNames.join(' '),
      fileBlocksMax,
      ...(seal?.beforeCommand ?? []),
      ...command.argv,
    ],
    Env: Object.entries(environment).map(([name, value]) => `${name}=${value}`),
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
  };
}

const into = (capture: OutputCapture): Writable =>
  new Writable({
    write(chunk: Buffer, _encoding, done) {
      capture.add(chunk);
      done();
    },
  });

/** The stream may close a moment before the engine has noted the exit. */
async function exitCodeOf(engine: DockerEngine, exec: Docker.Exec): Promise<number | undefined> {
  for (let poll = 0; poll < EXIT_POLL_COUNT_MAX; poll += 1) {
    const state = await engine.find(() => exec.inspect());
    if (!state?.Running) return state?.ExitCode ?? undefined;
    await sleep(EXIT_POLL_MS);
  }
  return undefined;
}

/** A command that exists in a container and has not started, so that it is safe to abandon. */
export class ContainerExec {
  private constructor(
    private readonly engine: DockerEngine,
    readonly container: string,
    private readonly exec: Docker.Exec,
    private readonly command: SandboxCommand,
    private readonly seal?: ContainerSeal,
  ) {}

  static async create(
    engine: DockerEngine,
    container: string,
    command: SandboxCommand,
  ): Promise<ContainerExec> {
    const seal = await containerSeal(command);
    const options = execOptionsFor(command, seal);
    const exec = await engine.ask((docker) => docker.getContainer(container).exec(options));
    return new ContainerExec(engine, container, exec, command, seal);
  }

  async run(): Promise<CommandOutcome> {
    const { engine, exec, command } = this;
    const stdout = new OutputCapture(command.outputBytesMax);
    const stderr = new OutputCapture(command.outputBytesMax);
    const stream = await engine.ask(async (docker) => {
      const started = await exec.start({ hijack: true, stdin: true });
      docker.modem.demuxStream(started, into(stdout), into(stderr));
      return started;
    });
    if (this.seal) stream.write(this.seal.launcher);
    const { reason, isStuck } = await this.awaitEnd(stream);
    const exitCode = isStuck ? undefined : await exitCodeOf(engine, exec);
    if (exitCode === undefined) await engine.remove(this.container);
    if (exitCode === undefined && !reason) throw new Error('The container went away mid-command.');
    return {
      ending: reason ?? 'exited',
      exitCode: exitCode ?? EXIT_KILLED,
      stdout: stdout.output,
      stderr: stderr.output,
    };
  }

  private async awaitEnd(
    stream: Duplex,
  ): Promise<{ reason?: 'timeout' | 'cancelled'; isStuck: boolean }> {
    const patience = new AbortController();
    let lastResort: NodeJS.Timeout | undefined;
    const running = new AbortController();
    const stop = (): void => {
      if (running.signal.aborted) return;
      stream.end();
      lastResort ??= setTimeout(() => patience.abort(), STOP_WAIT_MS);
    };
    const watch = watchForStop(this.command, stop);
    const { allowance } = this.command;
    if (allowance) {
      void allowance.revoked.then(stop);
      watchContainer(this.engine, this.container, allowance, running.signal).catch(stop);
    }
    const isStuck = await once(stream, 'end', { signal: patience.signal }).then(
      () => false,
      () => true,
    );
    running.abort();
    watch.release();
    clearTimeout(lastResort);
    stream.destroy();
    return { reason: watch.reason, isStuck };
  }
}
