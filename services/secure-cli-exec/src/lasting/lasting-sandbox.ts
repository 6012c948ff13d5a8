import { randomBytes } from 'node:crypto';

import { InFlight, KeyedQueue } from '#concurrency';
import type { Snapshot } from '#config';
import { Fault } from '#contracts';
import { type CommandOutcome, type Sandbox, type SandboxCommand, SandboxHome } from '#sandbox';
import { log } from '#telemetry';
import type { SandboxClaim } from '#workspace';
import type { BackgroundProcess } from '../background/background-process.ts';
import { confinementOf } from './confinement.ts';

const RUNNING_MAX = 16;
const ENDED_KEPT_MAX = 16;
const SERVER_STOPPED = 'the server that held it stopped';
const UNNOTED =
  'The background process did not start, since it could not be noted on the disk. That disk is ' +
  'full, or the sandbox is moving between servers. Try again later.';

export interface SandboxOwner {
  tenant: string;
  agentId: string;
  userId: string;
}

const lossOf = (ids: string[], cause: string): string =>
  `This workspace's sandbox was started afresh, because ${cause}. Its background processes were ` +
  `lost (${ids.join(', ')}), and its temporary files. The workspace's files are kept.`;

/** One workspace's sandbox on this replica. While nothing runs in it, it has no process. */
export class LastingSandbox {
  /** Its workspace's next sandbox has another. */
  readonly id: string;
  readonly home: SandboxHome;
  readonly processes = new Map<string, BackgroundProcess>();
  /** The calls that are using it. */
  readonly visits = new InFlight();
  usedAtMs: number;
  /** When it was last found to be this replica's. */
  confirmedAtMs: number;
  private readonly stops = new Set<() => void>();
  private readonly noting = new KeyedQueue();
  private notices: string[];
  private ending?: Promise<void>;

  constructor(
    readonly owner: SandboxOwner,
    readonly claim: SandboxClaim,
    readonly startedAtMs: number,
    /** What the one before it left to be told. */
    inherited: string,
    replica: string,
  ) {
    this.id = `${randomBytes(6).toString('hex')}-${replica}`;
    this.home = new SandboxHome(owner.agentId);
    this.usedAtMs = this.confirmedAtMs = startedAtMs;
    this.notices = inherited ? [inherited] : [];
  }

  get running(): BackgroundProcess[] {
    return [...this.processes.values()].filter(({ end }) => !end);
  }

  get isBusy(): boolean {
    return this.visits.size > 0 || this.running.length > 0;
  }

  get isEnding(): boolean {
    return this.ending !== undefined;
  }

  /** What the agent has yet to be told, which it then has been. */
  async takeNotices(): Promise<string[]> {
    const notices = this.notices.splice(0);
    if (notices.length > 0) await this.note();
    return notices;
  }

  /** The same backend, but its commands run here, and are cancelled if this ends. */
  around(backend: Sandbox): Sandbox {
    return {
      check: () => backend.check(),
      shell: (script) => backend.shell(script),
      run: (command) => this.run(backend, command),
    };
  }

  private async run(backend: Sandbox, command: SandboxCommand): Promise<CommandOutcome> {
    if (this.ending) throw new Fault('cancelled', 'The sandbox was ended.');
    const { signal } = command;
    const either = new AbortController();
    const stop = (): void => either.abort();
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    this.stops.add(stop);
    try {
      return await backend.run({ ...command, home: this.home, signal: either.signal });
    } finally {
      this.stops.delete(stop);
      signal?.removeEventListener('abort', stop);
    }
  }

  /** Before it starts, so that its loss is told however soon the replica dies. */
  adopt(process: BackgroundProcess): Promise<void> {
    if (this.ending) throw new Fault('cancelled', 'The sandbox was ended.');
    if (this.running.length >= RUNNING_MAX) {
      const cause = `This workspace has its limit of ${RUNNING_MAX} background processes.`;
      throw new Fault('overloaded', `${cause} Stop one with the tool process.`);
    }
    const ended = [...this.processes.values()].filter(({ end }) => end);
    for (const { id } of ended.slice(0, -ENDED_KEPT_MAX)) this.processes.delete(id);
    this.processes.set(process.id, process);
    void process.ended.then(() => this.note());
    return this.note().then((isNoted) => {
      if (!isNoted) throw new Fault('unavailable', UNNOTED);
    });
  }

  /** Ends the processes that started under other terms than are now in force. */
  async enforce(snapshot: Snapshot): Promise<void> {
    const older = this.running.filter(({ revision }) => revision < snapshot.revision);
    if (older.length === 0) return;
    const confinement = confinementOf(snapshot, this.owner.agentId);
    const stale = older.filter((process) => process.confinement !== confinement);
    const ids = stale.filter(({ stopCause }) => !stopCause).map(({ id }) => id);
    const cause = "the sandbox's configuration changed";
    if (ids.length > 0) {
      this.notices.push(`Background processes were ended (${ids.join(', ')}), because ${cause}.`);
    }
    await Promise.all(stale.map((process) => process.stop(cause)));
  }

  /** `cause` follows "because". The claim stays only if there is something to tell. */
  end(cause = SERVER_STOPPED): Promise<void> {
    return (this.ending ??= this.finish(cause));
  }

  private async finish(cause: string): Promise<void> {
    const { running } = this;
    const note = this.noteFor(cause);
    for (const stop of this.stops) stop();
    await Promise.all([this.visits.idle(), ...running.map((process) => process.stop(cause))]);
    await this.home.end();
    await this.noting.run('', async () => {
      await (note ? this.claim.writeNote(note) : this.claim.release());
    });
  }

  private noteFor(cause: string): string {
    const ids = this.running.filter(({ stopCause }) => !stopCause).map(({ id }) => id);
    return [...this.notices, ...(ids.length > 0 ? [lossOf(ids, cause)] : [])].join(' ');
  }

  /** One that is ending writes its own last note. */
  private note(): Promise<boolean> {
    return this.noting
      .run('', async () => this.isEnding || this.claim.writeNote(this.noteFor(SERVER_STOPPED)))
      .catch((error: unknown) => {
        log.warn({ error }, "A sandbox's processes could not be noted");
        return false;
      });
  }
}
