import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { jetstreamManager } from '@nats-io/jetstream';
import pLimit from 'p-limit';
import type { CloudEvent } from '#event-store';
import { CLI, eventually } from '#testing';
import { loadSchemas } from '../../apps/cli/src/services.ts';
import { sleepers, stopSleepers } from './background.ts';
import { type Call, isSettled, persist, type Reply } from './caller.ts';
import type { Cluster } from './cluster.ts';
import type { Loops } from './loops.ts';
import type { Outside } from './outside.ts';
import type { Scene } from './scenarios.ts';
import { CUSTOMERS } from './tenants.ts';

/** Only ends a run that has failed. */
const SETTLE_MS_MAX = 300_000;
const SETTLE_POLL_MS = 200;
const DAY_MS = 24 * 3_600_000;
const TENANTS = [...CUSTOMERS, 'thrifty', 'keeper', 'limited', 'narrow'];
const JOURNAL = { events: 'gateway.call_events', projections: ['call_ids', 'open_calls'] };

export interface Event {
  stream_id: string;
  version: number;
  tenant: string;
  type: string;
  at: Date;
  data: any;
}

export interface Witnesses extends Scene {
  loops: Loops;
  outside: Outside;
  /** The kind of each fault that was inflicted. */
  faults: string[];
  /** What never finished, or broke in the run itself. */
  troubles: string[];
}

export interface Evidence {
  /** `outcome` is what `calls.get` says now. */
  calls: (Call & { outcome: Reply })[];
  /** One entry each time that a side effect was seen, away from the journal. */
  marks: string[];
  faults: string[];
  /** The marks of the background processes that are alive. */
  sleepers: string[];
  /** Each tenant's usage report. */
  usage: Map<string, any>;
  runs: any[];
  tasks: any[];
  loops: Pick<Loops, 'leases' | 'finished'>;
  events: Event[];
  /** The data of each event in JetStream, by its type, tenant, stream and version. */
  published: Map<string, unknown>;
  /** Each row as JSON, after its table's name. */
  projections: { live: string[]; rebuilt: string[] };
}

const sourced = (await loadSchemas()).filter(({ events }) => events?.streamTypes.length);
const EVENT_TABLES = [
  JOURNAL.events,
  'gateway.usage_events',
  ...sourced.map(({ name }) => `${name}.events`),
];
const PROJECTIONS = [
  ...JOURNAL.projections.map((table) => `gateway.${table}`),
  ...sourced.flatMap(({ events }) => events!.projections.flatMap(({ tables }) => tables)),
];

const UNFINISHED = [
  'gateway.open_calls',
  // One whose call never began lapses after minutes, and has cost nothing.
  'gateway.budget_reservations WHERE record_id IN (SELECT record_id FROM gateway.call_ids)',
  'supervisor.runs WHERE is_open',
  'supervisor.deliveries WHERE is_open',
  'supervisor.schedules WHERE due_at_ms IS NOT NULL OR run_id IS NOT NULL',
  'board.tasks WHERE run_id IS NOT NULL',
  "board.errands WHERE kind <> 'lapse'",
  ...EVENT_TABLES.map((table) => `${table}_outbox`),
  ...EVENT_TABLES.map((table) => `${table}_relayed WHERE refill_stream_id IS NOT NULL`),
];

/** One statement, so that all tables are seen at one moment. */
async function rowsOf({ database }: Cluster, sources: string[]) {
  const selects = sources.map((source) => {
    const [table] = source.split(' ');
    return `SELECT '${table} ' || to_json(found) AS line FROM (SELECT * FROM ${source}) found`;
  });
  return (await database.query<{ line: string }>(selects.join(' UNION ALL '))).map(
    ({ line }) => line,
  );
}

/** Waits until the plane, by itself, has nothing left to do. */
export function untilQuiet(cluster: Cluster) {
  return eventually(async () => {
    const left = await rowsOf(
      cluster,
      UNFINISHED.map((source) => `${source} LIMIT 3`),
    );
    if (left.length === 0) return;
    await sleep(SETTLE_POLL_MS);
    throw new Error(`Never finished:\n${left.join('\n')}`);
  }, SETTLE_MS_MAX);
}

/** The outcomes among `earlier` are not asked for again. */
export async function gather(
  witnesses: Witnesses,
  earlier: Evidence['calls'] = [],
): Promise<Evidence> {
  const { cluster, caller, loops, outside, faults, troubles } = witnesses;
  const alive = await sleepers();
  await stopSleepers(witnesses, alive);
  const later = await pLimit(48).map(caller.calls.slice(earlier.length), async (call) => {
    const get = () => cluster.ask(call.tenant, 'calls.get', { call_id: call.id });
    return { ...call, outcome: await persist(`calls.get ${call.id}`, get, isSettled) };
  });
  const runs = (await Promise.all(CUSTOMERS.map((it) => listAll(cluster, it, 'runs')))).flat();
  const tasks = await listAll(cluster, 'acme', 'tasks');
  const marks = [
    ...(await marksInFiles(cluster.env.TOOLPLANE_WORKSPACE_ROOT)),
    ...outside.marks,
    ...loops.delivered.values(),
    ...runs.filter(({ kind }) => kind === 'subagent' || kind === 'cron').map((run) => run.message),
    ...tasks.map(({ subject }) => subject),
  ].filter((mark) => mark.startsWith('mark-'));
  const { leases, finished } = loops;
  const told = {
    calls: [...earlier, ...later],
    marks,
    runs,
    tasks,
    faults,
    loops: { leases, finished },
  };
  // A plane that never became quiet is still looked at, once.
  const settle = () => troubles.length > 0 || untilQuiet(cluster);
  for (;;) {
    await settle();
    const events = await eventsOf(cluster);
    await settle();
    const published = await publishedBy(cluster);
    const usage = await usageOf(cluster);
    // An event that came meanwhile would make these differ with good reason.
    const hasMoved = async () =>
      troubles.length === 0 && (await countEvents(cluster)) !== events.length;
    const live = await rowsOf(cluster, PROJECTIONS);
    if (await hasMoved()) continue;
    const rebuild = [CLI, 'migrate', '--rebuild-projections'];
    await promisify(execFile)(process.execPath, rebuild, { env: cluster.env });
    const projections = { live, rebuilt: await rowsOf(cluster, PROJECTIONS) };
    if (await hasMoved()) continue;
    return { ...told, sleepers: alive, usage, events, published, projections };
  }
}

async function usageOf(cluster: Cluster) {
  const since = new Date(Date.now() - 3 * DAY_MS).toISOString().slice(0, 10);
  const reportOf = (tenant: string) =>
    persist(`the usage of ${tenant}`, () => cluster.admin(tenant, `usage?since=${since}`));
  return new Map(await Promise.all(TENANTS.map(async (it) => [it, await reportOf(it)] as const)));
}

async function countEvents({ database }: Cluster) {
  const counts = EVENT_TABLES.map((table) => `(SELECT count(*) FROM ${table})`);
  return (await database.query<{ count: number }>(`SELECT ${counts.join(' + ')} AS count`))[0]!
    .count;
}

async function listAll(cluster: Cluster, tenant: string, what: string) {
  const items: any[] = [];
  for (let token: string | undefined = ''; token !== undefined;) {
    const route = `${what}?page_size=100${token && `&page_token=${token}`}`;
    const page: any = await persist(route, () => cluster.admin(tenant, route));
    items.push(...page.items);
    token = page.next_page_token || undefined;
  }
  return items;
}

async function marksInFiles(root: string) {
  // The files of a run's result are copied: into `results/` for a lead, or else beside the workspace.
  const names = (await fs.readdir(root, { recursive: true })).filter(
    (name) => name.endsWith('.marks') && !/(\/results|-sent)\//.test(name),
  );
  const texts = await pLimit(16).map(names, (name) => fs.readFile(path.join(root, name), 'utf8'));
  return texts.flatMap((text) => text.split('\n')).map((line) => line.trimEnd());
}

function eventsOf({ database }: Cluster) {
  const selects = EVENT_TABLES.map(
    (table) => `SELECT stream_id, version, tenant, type, at, data::json FROM ${table}`,
  );
  return database.query<Event>(`${selects.join(' UNION ALL ')} ORDER BY version`);
}

async function publishedBy({ bus }: Cluster) {
  const manager = await jetstreamManager(bus.connection);
  const published = new Map<string, unknown>();
  for await (const { config, state } of manager.streams.list()) {
    if (state.messages === 0) continue;
    const consumer = await manager.jetstream().consumers.get(config.name);
    for await (const message of await consumer.consume({ max_messages: 1_000 })) {
      const { type, tenant, subject, streamversion, data } = message.json<CloudEvent>();
      published.set(`${type} ${tenant} ${subject} ${streamversion}`, data);
      if (message.info.pending === 0) break;
    }
  }
  return published;
}
