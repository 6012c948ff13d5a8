import { setTimeout as sleep } from 'node:timers/promises';
import { MAYBE_CUT_SHORT } from './background.ts';
import { isOk, persist, renewPatience } from './caller.ts';
import type { Options } from './options.ts';
import { seeded } from './random.ts';
import { SCENARIOS, type Scene } from './scenarios.ts';

const UNDER_WAY_DECKS = 0.5;
/** Traffic that is this far ahead of the faults goes so many times more slowly. */
const [LEAD_CALLS_MAX, SLOWING] = [3_000, 3];
const TROUBLES_MAX = 20;
const REFUSALS = ['concurrent subagents', 'budget of'];
/** Only ends a run that has failed. */
const COVERAGE_MS_MAX = 240_000;

/** What has never succeeded or never been refused yet. A check that saw neither would be empty. */
function uncovered({ caller }: Scene): string[] {
  const wanted = new Set(['rate_limited', 'overloaded', ...REFUSALS]);
  for (const { scenario } of caller.calls) wanted.add(scenario);
  for (const { scenario, replies } of caller.calls) {
    for (const { error } of replies) {
      wanted.delete(error?.code ?? '');
      for (const words of REFUSALS) if (error?.message?.includes(words)) wanted.delete(words);
    }
    // Whichever ruling comes first stands.
    if (replies.some(isOk) || scenario === 'approved and rejected') wanted.delete(scenario);
  }
  wanted.delete(MAYBE_CUT_SHORT);
  return [...wanted];
}

type Scenario = (typeof SCENARIOS)[number];

export class Traffic {
  /** How many calls the next fault waits for. */
  callsDue = 0;
  private readonly underWay = new Map<Promise<unknown>, Scenario>();
  private isStopped = false;

  constructor(
    private readonly scene: Scene,
    private readonly options: Options,
    private readonly troubles: string[],
  ) {}

  get isOver() {
    return this.isStopped || this.troubles.length >= TROUBLES_MAX;
  }

  get waiting() {
    return this.underWay.size;
  }

  stop() {
    this.isStopped = true;
  }

  /** Plays scenarios until the faults are over, enough calls were made, and everything was covered. */
  async play(faults: Promise<unknown>) {
    const { scene, options } = this;
    const order = seeded(options.seed, 'order');
    const deck = SCENARIOS.flatMap((scenario) => Array<Scenario>(scenario[0]).fill(scenario));
    let isCalm = false;
    const over = faults.then(() => (isCalm = true));
    for (let enoughAtMs = Infinity; !this.isOver;) {
      await this.deal(order.shuffled(deck));
      if (!isCalm || scene.caller.calls.length < options.calls) continue;
      enoughAtMs = Math.min(enoughAtMs, performance.now());
      const missing = uncovered(scene);
      if (missing.length === 0) break;
      if (performance.now() < enoughAtMs + COVERAGE_MS_MAX) continue;
      this.troubles.push(`Never seen: ${missing.join()}`);
      break;
    }
    await Promise.all([over, ...this.underWay.keys()]);
  }

  /** By the clock, so that late timers on a busy machine do not lower the rate. */
  private async deal(deck: Scenario[]) {
    let dueAtMs = performance.now();
    for (const scenario of deck) {
      if (this.isOver) return;
      this.begin(scenario);
      const isAhead = this.scene.caller.calls.length > this.callsDue + LEAD_CALLS_MAX;
      dueAtMs += ((isAhead ? SLOWING : 1) * 1_000) / this.options.rate;
      if (dueAtMs > performance.now()) await sleep(dueAtMs - performance.now());
    }
    // However high the rate, the answers get their turn.
    await sleep(0);
  }

  /** One that has its share under way is passed over, so a slow plane gets no ever longer queue. */
  private begin(scenario: Scenario) {
    const [weight, play] = scenario;
    const own = [...this.underWay.values()].filter((other) => other === scenario);
    if (own.length > Math.ceil(weight * UNDER_WAY_DECKS)) return;
    const playing: Promise<unknown> = play(this.scene)
      .then(renewPatience, (error: unknown) => this.troubles.push(String(error)))
      .then(() => this.underWay.delete(playing));
    this.underWay.set(playing, scenario);
  }
}

/** Adds a job that fires every second, and returns what stops it. */
export async function startTicking({ caller }: Scene) {
  const cron = (args: object) =>
    persist(
      'the ticking job',
      () => caller.call('tick', 'cron', () => args, { marks: false }),
      isOk,
    );
  const job = { name: 'tick', message: 'tick', schedule: { kind: 'every', everyMs: 1_000 } };
  await cron({ action: 'add', job });
  return async () => {
    // An add that ended in doubt was made again, so there may be two.
    const { jobs } = (await cron({ action: 'list' })).structured;
    for (const { id } of jobs.filter(({ name }) => name === job.name))
      await cron({ action: 'update', id, patch: { enabled: false } });
  };
}
