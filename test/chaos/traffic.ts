import { setTimeout as sleep } from 'node:timers/promises';
import { isOk, persist } from './caller.ts';
import type { Options } from './options.ts';
import { seeded } from './random.ts';
import { SCENARIOS, type Scene } from './scenarios.ts';

/** A slow or broken plane slows the traffic down, as it would real agents. */
const UNDER_WAY_MAX = 400;
const TICK_MS = 20;
/** Only ends a run that has failed. */
const COVERAGE_MS_MAX = 240_000;

/** What has never succeeded or never been refused yet. A check that saw neither would be empty. */
function uncovered({ caller }: Scene): string[] {
  const wanted = new Set(['rate_limited', 'overloaded', 'concurrent subagents']);
  for (const { scenario } of caller.calls) wanted.add(scenario);
  for (const { scenario, replies } of caller.calls) {
    for (const { error } of replies) {
      wanted.delete(error?.code ?? '');
      if (error?.message?.includes('concurrent subagents')) wanted.delete('concurrent subagents');
    }
    // Whichever ruling comes first stands.
    if (replies.some(isOk) || scenario === 'approved and rejected') wanted.delete(scenario);
  }
  return [...wanted];
}

/** Plays scenarios until the faults are over, enough calls were made, and everything was covered. */
export async function playTraffic(scene: Scene, options: Options, faults: Promise<unknown>) {
  const order = seeded(options.seed, 'order');
  const deck = SCENARIOS.flatMap(([weight, play]) => Array<typeof play>(weight).fill(play));
  const underWay = new Set<Promise<unknown>>();
  const failures: unknown[] = [];
  const fail = (error: unknown) => void failures.push(error);
  let calmSinceMs = Infinity;
  const over = faults.catch(fail).then(() => (calmSinceMs = Date.now()));

  for (let enoughAtMs = Infinity; failures.length === 0;) {
    for (const play of order.shuffled(deck)) {
      while (underWay.size >= UNDER_WAY_MAX) await sleep(TICK_MS);
      const playing = play(scene).catch(fail);
      underWay.add(playing);
      void playing.then(() => underWay.delete(playing));
      await sleep(1_000 / options.rate);
    }
    if (calmSinceMs === Infinity || scene.caller.calls.length < options.calls) continue;
    enoughAtMs = Math.min(enoughAtMs, Date.now());
    const missing = uncovered(scene);
    if (missing.length === 0) break;
    if (Date.now() > enoughAtMs + COVERAGE_MS_MAX) fail(new Error(`Never seen: ${missing.join()}`));
  }
  await Promise.all([over, ...underWay]);
  if (failures.length > 0) throw failures[0];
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
