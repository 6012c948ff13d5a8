import { randomBytes } from 'node:crypto';
import { type Duplex, PassThrough, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import { pause } from '#concurrency';
import type { Container, ContainerProcess, ProcessSpec } from '../containers/container.ts';
import { type DockerEngine, statusOf } from './docker-engine.ts';

const EXIT_POLL_MS = 20;
const EXIT_POLL_COUNT_MAX = 250;
const FRAME_HEADER_BYTES = 8;
const STDERR_FRAME = 2;
const NOT_RUNNING = 409;

/** Resolves with the connection's end, even one that failed. */
const endOf = (connection: Duplex): Promise<void> =>
  new Promise((resolve) => connection.on('error', resolve).on('end', resolve).on('close', resolve));

/** dockerode's own splitter does not wait for a slow reader. */
function splitFrames(connection: Duplex, stdout: Writable, stderr: Writable): void {
  let pending: Buffer = Buffer.alloc(0);
  const resume = (): void => {
    if (!stdout.writableNeedDrain && !stderr.writableNeedDrain) connection.resume();
  };
  for (const target of [stdout, stderr]) target.on('drain', resume);
  connection.on('data', (chunk: Buffer) => {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    while (pending.length >= FRAME_HEADER_BYTES) {
      const end = FRAME_HEADER_BYTES + pending.readUInt32BE(4);
      if (pending.length < end) return;
      const target = pending[0] === STDERR_FRAME ? stderr : stdout;
      if (!target.write(pending.subarray(FRAME_HEADER_BYTES, end))) connection.pause();
      pending = pending.subarray(end);
    }
  });
}

export class DockerContainer implements Container {
  private constructor(
    private readonly engine: DockerEngine,
    readonly name: string,
    /** The input of its first process. */
    private readonly lifeline: Duplex,
    readonly gone: Promise<void>,
  ) {}

  static async start(
    engine: DockerEngine,
    options: Docker.ContainerCreateOptions,
  ): Promise<DockerContainer> {
    const name = `toolplane-sbx-${randomBytes(12).toString('hex')}`;
    let lifeline: Duplex | undefined;
    try {
      return await engine.ask(async (docker) => {
        const container = await docker.createContainer({ ...options, name });
        const streams = { hijack: true, stream: true, stdin: true, stdout: true };
        const attached = (lifeline = (await container.attach(streams)) as unknown as Duplex);
        const gone = endOf(attached);
        const ready = new Promise((resolve) => attached.on('data', resolve));
        await container.start();
        await Promise.race([ready, gone]);
        return new DockerContainer(engine, name, attached, gone);
      });
    } catch (error) {
      lifeline?.destroy();
      await engine.remove(name).catch(() => undefined);
      throw error;
    }
  }

  async exec({
    argv,
    environment = {},
    terminal,
  }: ProcessSpec): Promise<ContainerProcess | undefined> {
    const exec = await this.create({
      Cmd: argv,
      Env: Object.entries(environment).map(([name, value]) => `${name}=${value}`),
      Tty: terminal,
      AttachStdin: true,
      AttachStdout: true,
      AttachStderr: true,
    });
    if (!exec) return undefined;
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const connection = await this.engine.ask(async () => {
      const started = await exec.start({ hijack: true, stdin: true });
      splitFrames(started, stdout, stderr);
      void endOf(started).then(() => [stdout, stderr].forEach((stream) => stream.end()));
      return started;
    });
    return {
      stdin: connection,
      stdout,
      stderr,
      exitCode: () => this.exitCodeOf(exec),
      disconnect: () => void connection.destroy(),
    };
  }

  async remove(): Promise<void> {
    await this.engine.remove(this.name).finally(() => this.lifeline.destroy());
  }

  async memoryBytes(): Promise<number> {
    const { memory_stats } = await this.engine.ask((docker) =>
      docker.getContainer(this.name).stats({ stream: false, 'one-shot': true }),
    );
    // The first version of cgroups calls `rss` what the second calls `anon`.
    const stats = (memory_stats.stats ?? {}) as Record<string, number | undefined>;
    return (stats.anon ?? stats.rss ?? 0) + (stats.shmem ?? 0);
  }

  async lackedMemory(sinceMs: number): Promise<boolean> {
    const period = { since: sinceMs / 1000, until: Date.now() / 1000 };
    const filters = { container: [this.name], event: ['oom'] };
    const events = await this.engine.ask(async (docker) =>
      text(await docker.getEvents({ ...period, filters })),
    );
    return events.trim() !== '';
  }

  private async create(options: Docker.ExecCreateOptions): Promise<Docker.Exec | undefined> {
    try {
      return await this.engine.find((docker) => docker.getContainer(this.name).exec(options));
    } catch (error) {
      if (statusOf(error) === NOT_RUNNING) return undefined;
      throw error;
    }
  }

  /** The stream may close a moment before the engine has noted the exit. */
  private async exitCodeOf(exec: Docker.Exec): Promise<number | undefined> {
    for (let poll = 0; poll < EXIT_POLL_COUNT_MAX; poll += 1) {
      const state = await this.engine.find(() => exec.inspect());
      if (!state?.Running) return state?.ExitCode ?? undefined;
      await pause(EXIT_POLL_MS);
    }
    return undefined;
  }
}
