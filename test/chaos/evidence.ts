import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { jetstreamManager } from '@nats-io/jetstream';
import pLimit from 'p-limit';
import type { CloudEvent } from '#event-store';
import { CLI, eventually } from '#testing';
import { loadSchemas } from '../../apps/cli/src/services.ts';
import { type Call, isSettled, persist, type Reply } from './caller.ts';
import type { Cluster } from './cluster.ts';
import type { Loops } from './loops.ts';
import type { Outside } from './outside.ts';
import type { Scene } from './scenarios.ts';

/** Only ends a run that has failed. */
const SETTLE_MS_MAX = 180_000;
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
}

export interface Evidence {
  /** `outcome` is what `calls.get` says now. */
  calls: (Call & { outcome: Reply })[];
  /** One entry each time that a side effect was seen, away from the journal. */
  marks: string[];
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
const EVENT_TABLES = [JOURNAL.events, ...sourced.map(({ name }) => `${name}.events`)];
const PROJECTIONS = [
  ...JOURNAL.projections.map((table) => `gateway.${table}`),
  ...sourced.flatMap(({ events }) => events!.projections.flatMap(({ tables }) => tables)),
];

const UNFINISHED = [
  'gateway.open_calls',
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
    const left = await rowsOf(cluster, UNFINISHED);
    if (left.length > 0) throw new Error(`Never finished:\n${left.slice(0, 10).join('\n')}`);
  }, SETTLE_MS_MAX);
}

export async function gather(witnesses: Witnesses): Promise<Evidence> {
  const { cluster, caller, loops, outside } = witnesses;
  const limit = pLimit(16);
  const calls = await limit.map(caller.calls, async (call) => {
    const get = () => cluster.ask(call.tenant, 'calls.get', { call_id: call.id });
    return { ...call, outcome: await persist(`calls.get ${call.id}`, get, isSettled) };
  });
  const [runs, tasks] = await Promise.all([listAll(cluster, 'runs'), listAll(cluster, 'tasks')]);
  const marks = [
    ...(await marksInFiles(cluster.env.TOOLPLANE_WORKSPACE_ROOT)),
    ...outside.marks,
    ...loops.delivered.values(),
    ...runs.filter(({ kind }) => kind === 'subagent' || kind === 'cron').map((run) => run.message),
    ...tasks.map(({ subject }) => subject),
  ].filter((mark) => mark.startsWith('mark-'));
  for (;;) {
    await untilQuiet(cluster);
    const events = await eventsOf(cluster);
    await untilQuiet(cluster);
    const published = await publishedBy(cluster);
    const live = await rowsOf(cluster, PROJECTIONS);
    const rebuild = [CLI, 'migrate', '--rebuild-projections'];
    await promisify(execFile)(process.execPath, rebuild, { env: cluster.env });
    const projections = { live, rebuilt: await rowsOf(cluster, PROJECTIONS) };
    // An event that came meanwhile would make the two differ with good reason.
    if ((await eventsOf(cluster)).length !== events.length) continue;
    return { calls, marks, runs, tasks, loops, events, published, projections };
  }
}

async function listAll(cluster: Cluster, what: string) {
  const items: any[] = [];
  for (let token: string | undefined = ''; token !== undefined;) {
    const route = `${what}?page_size=100${token && `&page_token=${token}`}`;
    const page: any = await persist(route, () => cluster.admin('acme', route));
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
  const texts = await Promise.all(names.map((name) => fs.readFile(path.join(root, name), 'utf8')));
  return texts.flatMap((text) => text.split('\n'));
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
