import { type LossyProxy, startLossyProxy } from '../support/lossy-proxy.ts';
import { spawnServiceProcess } from '../support/service-process.ts';
import { skewedBy } from '../support/skewed-clock.ts';

const STARTS_MAX = 5;

/** One replica of a service: a process, its own clock, and its own lines to NATS and to Postgres. */
export class Member {
  httpUrl = '';
  /** The last words of each of its processes that ended unasked. */
  readonly crashes: string[] = [];
  private readonly earlierLogs: string[] = [];
  private current?: ReturnType<typeof spawnServiceProcess>;
  private ending = false;

  private constructor(
    readonly name: string,
    readonly service: string,
    readonly lines: { nats: LossyProxy; postgres: LossyProxy },
    private readonly env: NodeJS.ProcessEnv,
    private readonly skewMs: number,
  ) {}

  static async wire(name: string, service: string, env: NodeJS.ProcessEnv, skewMs: number) {
    const nats = await startLossyProxy(env.TOOLPLANE_NATS_URL!);
    const postgres = await startLossyProxy(env.TOOLPLANE_DATABASE_URL!);
    const urls = { TOOLPLANE_NATS_URL: nats.url, TOOLPLANE_DATABASE_URL: postgres.url };
    return new Member(
      name,
      service,
      { nats, postgres },
      { ...env, ...urls, ...skewedBy(skewMs) },
      skewMs,
    );
  }

  get log() {
    return [...this.earlierLogs, this.current?.output()].join('');
  }

  /** A service whose servers fail in the middle of its start exits, and is started again. */
  async start() {
    for (let attempt = 1; ; attempt += 1) {
      if (this.current) this.earlierLogs.push(this.current.output());
      const started = (this.current = spawnServiceProcess(this.service, this.env));
      this.ending = false;
      started.child.stdin.on('error', () => undefined);
      try {
        this.httpUrl = await started.ready;
      } catch (error) {
        if (this.ending || attempt === STARTS_MAX) throw error;
        continue;
      }
      started.child.on('exit', () => {
        if (!this.ending) this.crashes.push(`${this.name}: ${started.output().slice(-1_500)}`);
      });
      return;
    }
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT') {
    this.current!.child.kill(signal);
  }

  /** Steps its time of day away from its usual one. */
  setClock(aheadMs: number) {
    this.current!.child.stdin.write(`${this.skewMs + aheadMs}\n`);
  }

  async end(signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL') {
    this.ending = true;
    await this.current?.kill(signal);
    // The port may go to any other program now.
    this.httpUrl = '';
  }

  async dispose() {
    await this.end();
    for (const line of Object.values(this.lines)) line.stop();
  }
}
