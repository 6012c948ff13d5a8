import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from './cluster.ts';
import type { Member } from './member.ts';
import type { Random } from './random.ts';

const AT_ONCE_MAX = 2;
const GAP_MS = [1_000, 3_500] as const;
/** The longest outlasts a gateway's lease and the silence after which a service counts as lost. */
const DURATIONS_MS = [300, 1_000, 2_500, 6_000, 11_000];
const LOSS_INTERVAL_MS = 150;

export interface Fault {
  kind: string;
  target: string;
  /** Resolves once what was broken has been put back. */
  inflict: (ms: number) => Promise<unknown>;
}

function faultsOf(member: Member): Fault[] {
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

function serverFaults({ servers }: Cluster): Fault[] {
  const restart = (target: 'NATS' | 'Postgres', kind: string, options = {}): Fault => ({
    kind,
    target,
    inflict: (ms) =>
      servers[target === 'NATS' ? 'restartNats' : 'restartPostgres']({
        ...options,
        meanwhile: () => sleep(ms),
      }),
  });
  return [
    restart('NATS', 'wipe the disk of', { wipe: true }),
    restart('NATS', 'restart'),
    restart('NATS', 'crash', { crash: true }),
    restart('Postgres', 'restart'),
    restart('Postgres', 'crash', { crash: true }),
  ];
}

/** Begins with one fault of each kind, so that a short run has them all. Then deals whole decks. */
export function planFaults(cluster: Cluster, count: number, random: Random) {
  const deck = [...cluster.members.flatMap(faultsOf), ...serverFaults(cluster)];
  const first = [
    ['kill', 'tool-gateway'],
    ['wipe', 'NATS'],
    ['pause', 'secure-cli-exec'],
    ['lose', 'tool-gateway 2'],
    ['crash', 'Postgres'],
    ['kill', 'subagent-supervisor'],
    ['cut from NATS', 'mcp-manager'],
    ['cut at a commit', 'team-board'],
  ].map(([kind, target]) =>
    deck.find((fault) => fault.kind.startsWith(kind!) && fault.target.startsWith(target!)),
  ) as Fault[];
  const plan = [...first, ...random.shuffled(deck.filter((fault) => !first.includes(fault)))];
  while (plan.length < count) plan.push(...random.shuffled(deck));
  return plan.slice(0, count).map((fault) => ({
    ...fault,
    gapMs: random.between(...GAP_MS),
    ms: random.pick(DURATIONS_MS),
  }));
}

/** Faults overlap, though never on one target. */
export async function inflictAll(plan: ReturnType<typeof planFaults>, say: (line: string) => void) {
  const active = new Map<string, Promise<unknown>>();
  for (const [index, { kind, target, gapMs, ms, inflict }] of plan.entries()) {
    await sleep(gapMs);
    while (active.size >= AT_ONCE_MAX || active.has(target)) await Promise.race(active.values());
    say(`fault ${index + 1}: ${kind} ${target}, ${ms} ms`);
    active.set(
      target,
      inflict(ms).then(() => active.delete(target)),
    );
  }
  await Promise.all(active.values());
}
