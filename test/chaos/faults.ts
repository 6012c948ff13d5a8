import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '#testing';
import { keepProcess, LOSE_SANDBOXES, restartExec } from './background.ts';
import type { Cluster } from './cluster.ts';
import type { Member } from './member.ts';
import type { Random } from './random.ts';
import type { Scene } from './scenarios.ts';

const GAP_MS = [300, 1_500] as const;
/** The longest outlasts a gateway's lease and the silence after which a service counts as lost. */
const DURATIONS_MS = [300, 1_000, 2_500, 6_000, 11_000];
const LOSS_INTERVAL_MS = 150;
const CLOCK_STEPS_MS = [90_000, -90_000, 93_600_000, -93_600_000];
/** Before a failover: how long commits go to the standby, and then hang without it. */
const [REPLICATING_MS, HANGING_MS] = [1_000, 300];
const REVIVAL_MS_MAX = 240_000;
const LOSSES_MAX = 6;
const OPENING: [name: string, ms: number][] = [
  ['kill tool-gateway', 1_000],
  ['fill the disk of the workspaces', 2_500],
  ['wipe the disk of NATS', 300],
  ['fail over Postgres', 1_000],
  ['pause NATS', 6_000],
  ['fill the disk of Postgres', 2_500],
  ['lose answers to commits tool-gateway 2', 2_500],
  ['fill the disk of NATS', 2_500],
  ['set the clock of tool-gateway 2', 2_500],
  ['kill subagent-supervisor', 300],
  [LOSE_SANDBOXES, 300],
  ['cut from NATS mcp-manager', 2_500],
  ['pause secure-cli-exec', 11_000],
  ['crash Postgres', 300],
  ['pause Postgres', 6_000],
  ['cut at a commit team-board', 2_500],
];

export interface Fault {
  kind: string;
  target: string;
  /** Resolves once what was broken has been put back. */
  inflict: (ms: number) => Promise<unknown>;
}

function faultsOf(member: Member, random: Random): Fault[] {
  const { name: target, lines } = member;
  const lasting = (kind: string, begin: () => unknown, end: () => unknown): Fault => ({
    kind,
    target,
    inflict: async (ms) => (await begin(), await sleep(ms), end()),
  });
  const restart = () => member.start();
  let losing: NodeJS.Timeout;
  const loseCommit = (thenCut: boolean) =>
    member.service === 'tool-gateway'
      ? lines.postgres.loseAnswerTo('_calls', { thenCut })
      : lines.postgres.loseAnswerTo('COMMIT', { after: 'appended', thenCut });
  const always = [
    lasting('kill', () => member.end(), restart),
    lasting('terminate', () => member.end('SIGTERM'), restart),
    lasting(
      'pause',
      () => member.signal('SIGSTOP'),
      () => member.signal('SIGCONT'),
    ),
    lasting('cut from NATS', lines.nats.cut, lines.nats.mend),
    lasting(
      'set the clock of',
      () => member.setClock(random.pick(CLOCK_STEPS_MS)),
      () => member.setClock(0),
    ),
  ];
  if (member.service === 'secure-cli-exec') return always;
  return [
    ...always,
    lasting('cut from Postgres', lines.postgres.cut, lines.postgres.mend),
    lasting('cut at a commit', () => loseCommit(true), lines.postgres.mend),
    lasting(
      'lose answers to commits',
      () => (losing = setInterval(() => loseCommit(false), LOSS_INTERVAL_MS)),
      () => (clearInterval(losing), lines.postgres.mend()),
    ),
  ];
}

function serverFaults({ servers, disks, database, followPostgres }: Cluster): Fault[] {
  const meanwhile = (ms: number) => ({ meanwhile: () => sleep(ms) });
  const on = (target: string, faults: Record<string, Fault['inflict'] | undefined>) =>
    Object.entries(faults).flatMap(([kind, inflict]) => (inflict ? { kind, target, inflict } : []));
  const failOver = (ms: number) =>
    servers.failOverPostgres({
      before: async (cutOff) => (await sleep(REPLICATING_MS), cutOff(), sleep(HANGING_MS)),
      meanwhile: () => (followPostgres(), sleep(ms)),
    });
  // A full disk may end Postgres, and may turn JetStream off. An operator starts them again,
  // and kills a NATS that would hang as it stops.
  const reviveNats = () => servers.restartNats({ crash: true });
  const revivePostgres = () =>
    eventually(
      async () => (await servers.revivePostgres(), database.query('SELECT')),
      REVIVAL_MS_MAX,
    );
  return [
    ...on('NATS', {
      'wipe the disk of': (ms) => servers.restartNats({ wipe: true, ...meanwhile(ms) }),
      restart: (ms) => servers.restartNats(meanwhile(ms)),
      crash: (ms) => servers.restartNats({ crash: true, ...meanwhile(ms) }),
      pause: (ms) => servers.whilePaused('nats', () => sleep(ms)),
      'fill the disk of': disks && ((ms) => disks.nats.whileFull(() => sleep(ms)).then(reviveNats)),
    }),
    ...on('Postgres', {
      restart: (ms) => servers.restartPostgres(meanwhile(ms)),
      crash: (ms) => servers.restartPostgres({ crash: true, ...meanwhile(ms) }),
      pause: (ms) => servers.whilePaused('postgres', () => sleep(ms)),
      'fill the disk of':
        disks && ((ms) => disks.postgres.whileFull(() => sleep(ms)).then(revivePostgres)),
      'fail over': failOver,
    }),
    ...on('the workspaces', {
      'fill the disk of': disks && ((ms) => disks.workspaces.whileFull(() => sleep(ms))),
    }),
  ];
}

/** Another fault may swallow the answer that tells of the loss. Then it is brought about again. */
const lostSandboxes = (scene: Scene): Fault => ({
  kind: LOSE_SANDBOXES,
  target: 'secure-cli-exec',
  async inflict(ms) {
    const lose = () => restartExec(scene.cluster, () => sleep(ms));
    for (let tries = 0; tries < LOSSES_MAX; tries += 1)
      if ((await keepProcess(scene, lose)).wasTold) return;
  },
});

/** Begins with the faults that a short run must meet. Then deals whole decks. */
export function planFaults(scene: Scene, count: number, random: Random) {
  const { cluster } = scene;
  const shared = [...serverFaults(cluster), lostSandboxes(scene)];
  // What all the services stand on is dealt twice.
  const deck = [...cluster.members.flatMap((it) => faultsOf(it, random)), ...shared, ...shared];
  const plan = OPENING.flatMap(([name, ms]) => {
    const fault = deck.find((it) => nameOf(it).startsWith(name));
    return fault ? { ...fault, ms } : [];
  });
  while (plan.length < count)
    plan.push(...random.shuffled(deck).map((it) => ({ ...it, ms: random.pick(DURATIONS_MS) })));
  return plan.slice(0, count).map((fault) => ({ ...fault, gapMs: random.between(...GAP_MS) }));
}

export const nameOf = ({ kind, target }: Fault) => `${kind} ${target}`;

/** Faults overlap, though never on one target. `begin` is awaited before each, and may call it off. */
export async function inflictAll(
  plan: ReturnType<typeof planFaults>,
  overlap: number,
  begin: (fault: Fault & { ms: number }, index: number) => Promise<boolean>,
) {
  const active = new Map<string, Promise<unknown>>();
  const failures: unknown[] = [];
  // A service's name stands for all of its replicas.
  const isBusy = (target: string) =>
    [...active.keys()].some((other) => other.startsWith(target) || target.startsWith(other));
  for (const [index, fault] of plan.entries()) {
    const { target, gapMs, ms, inflict } = fault;
    await sleep(gapMs);
    while (active.size >= overlap || isBusy(target)) await Promise.race(active.values());
    if (failures.length > 0 || !(await begin(fault, index))) break;
    const failed = (error: unknown) =>
      failures.push(new Error(`${nameOf(fault)}: ${String(error)}`));
    active.set(
      target,
      inflict(ms)
        .catch(failed)
        .then(() => active.delete(target)),
    );
  }
  await Promise.all(active.values());
  if (failures.length > 0) throw failures[0];
}
