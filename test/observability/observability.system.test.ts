import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { jetstreamManager } from '@nats-io/jetstream';
import { parse } from 'yaml';
import { PACKAGE_ROOT } from '#contracts';
import { eventually } from '#testing';
import { spawnAgent } from '../teams/agent-process.ts';
import { type Asked, startModel } from '../teams/scripted-model.ts';
import { startPrometheus } from './prometheus.ts';
import { PLANTED, startScene } from './scene.ts';

const FOLDER = path.join(PACKAGE_ROOT, 'deploy/observability');
const read = (...parts: string[]) => fs.readFileSync(path.join(FOLDER, ...parts), 'utf8');

const stops: (() => unknown)[] = [];
let scene: Awaited<ReturnType<typeof startScene>>;
let prometheus: Awaited<ReturnType<typeof startPrometheus>>;

beforeAll(async () => {
  scene = await startScene((stop) => stops.push(stop));
  const urls = Object.values(scene.processes).map(({ httpUrl }) => httpUrl);
  prometheus = await startPrometheus(scene.plane.servers.folder, urls);
  stops.push(prometheus.stop);
});
afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
});

function script({ agent, prompt, results }: Asked): string | [string, object][] {
  if (results.length > 0) return `Done: ${PLANTED.shaped}`;
  if (agent === 'ada') return [['list_files', {}]];
  if (prompt.startsWith('Help')) return [['exec', { command: 'true' }]];
  if (prompt !== 'Begin') return [['datetime', {}]];
  return [
    ['mcp_fixture__meta', {}],
    ['web_search', { query: 'fox' }],
    ['spawn', { task: `Help with ${PLANTED.shaped}`, mode: 'async' }],
    ['team_tasks', { action: 'create', subject: PLANTED.shaped, assignee: 'ada' }],
    ['message', { message: PLANTED.shaped }],
  ];
}

it('keeps a turn in one trace: services, upstreams, a subagent, a teammate and their reports', async () => {
  const { plane, receiver } = scene;
  const model = await startModel(script);
  const loop = spawnAgent(plane, plane.keys.acme!.api_key, model.baseUrl, ['--agent', 'coder']);
  stops.push(model.stop, loop.kill);
  loop.type('Begin');

  const traceId = await eventually(() => {
    const spans = receiver.spans();
    const root = spans.find(({ name }) => name.endsWith('/runs/begin'));
    const trace = spans.filter((span) => span.traceId === root.traceId);
    const lines = trace.map(({ service, name }) => `${service}: ${name}`);
    expect(lines).toEqual(
      expect.arrayContaining([
        'tool-gateway: execute_tool mcp_fixture__meta',
        'mcp-manager: tools/call meta',
        'media-workers: web_search exa',
        'secure-cli-exec: toolplane.internal.v1.host.run.secure-cli-exec',
        'team-board: dispatch task',
        'tool-gateway: POST /v1/deliveries/ack',
        'tool-gateway: execute_tool list_files',
        expect.stringMatching(/^team-board: process .*run\.ended/),
      ]),
    );
    // One for the subagent's report, and one for the teammate's.
    expect(lines.filter((line) => line.endsWith('execute_tool datetime'))).toHaveLength(2);
    const ids = new Set(trace.map(({ spanId }) => spanId));
    expect(trace.filter(({ parentSpanId }) => !ids.has(parentSpanId))).toEqual([root]);
    return root.traceId;
  });
  const sentUpstream = model.seen.find(({ results }) => results.length === 5)!.results[0];
  expect(sentUpstream).toContain(`"traceparent":"00-${traceId}-`);
  await loop.kill();
});

it("names a provider and its operation as OpenTelemetry's conventions do", async () => {
  await scene.coder.call('create_image', { prompt: 'A fox' });
  const { attributes } = await eventually(() => {
    const span = scene.receiver.spans().find(({ name }) => name === 'create_image gemini');
    expect(span).toBeDefined();
    return span;
  });
  expect(attributes).toEqual(
    expect.arrayContaining([
      { key: 'gen_ai.provider.name', value: { stringValue: 'gcp.gemini' } },
      { key: 'gen_ai.operation.name', value: { stringValue: 'generate_content' } },
    ]),
  );
});

/** Loses a gateway and a service in the middle of their calls. */
async function loseOutcomes() {
  const { plane, processes, coder } = scene;
  const doomed = await plane.spawn('tool-gateway');
  const body = { tool: 'wait', args: { timeMs: 60_000 }, context: coder.context, wait_ms: 0 };
  const key = plane.keys.acme!.api_key;
  const waiting = await plane.http('POST', '/v1/tools/call', { key, body, url: doomed.httpUrl });
  await doomed.kill();
  const command = 'touch begun; sleep 60';
  const sleeping = await coder.call('exec', { command }, { wait_ms: 0 });
  await eventually(async () => expect((await coder.call('list_files')).for_llm).toContain('begun'));
  await processes['secure-cli-exec']!.kill();
  for (const { call_id } of [waiting.body, sleeping]) {
    const { error } = await coder.ask('calls.get', { call_id, wait_ms: 60_000 });
    expect(error.code).toBe('outcome_unknown');
  }
}

/** Sends more at once than the door lets wait. */
async function floodTheDoor() {
  const check = () => scene.coder.ask('tools.check', { tool: 'datetime' });
  const replies = await Promise.all(Array.from({ length: 2_000 }, check));
  expect(replies.some(({ error }) => error?.code === 'overloaded')).toBe(true);
}

it('finds data for every query of every dashboard, and every series that an alert reads', async () => {
  const { traffic } = scene;
  expect((await traffic()).join(' ')).toBe(
    'finished tool_failed finished finished tool_failed tool_failed invalid_arguments denied ' +
      'awaiting_approval unknown_tool bad_request unauthenticated',
  );
  await eventually(async () => {
    expect(await prometheus.query('toolplane_refusals_total{reason="deny"}')).toHaveLength(1);
    expect(await prometheus.query('mcp_client_operation_duration_count')).toHaveLength(1);
  });
  await traffic();
  await eventually(floodTheDoor);
  await loseOutcomes();

  const dashboards = fs.readdirSync(path.join(FOLDER, 'grafana/dashboards'));
  const panelQueries = dashboards
    .flatMap((file) => JSON.parse(read('grafana/dashboards', file)).panels)
    .flatMap(({ targets }) => targets)
    .map(({ expr }) => expr.replaceAll('$__rate_interval', '5m').replaceAll('$tenant', 'acme'));
  const rules = parse(read('alerts.yml')).groups.flatMap((group) => group.rules);
  const alertSeries = rules.flatMap(({ expr }) =>
    expr.match(/\b(toolplane|gen_ai|nodejs)_\w+(?=[{[]|\) [>=])/g),
  );
  const unknownOutcomes = rules.find(({ alert }) => alert.endsWith('UnknownOutcomes')).expr;
  expect([dashboards.length, alertSeries.includes(null)]).toEqual([5, false]);
  await eventually(async () => {
    const empty: string[] = [];
    for (const query of new Set([...panelQueries, ...alertSeries, unknownOutcomes])) {
      if ((await prometheus.query(query)).length === 0) empty.push(query);
    }
    expect(empty).toEqual([]);
  });
});

async function publishedEvents() {
  const { streams } = await jetstreamManager(scene.plane.bus.connection);
  const events: string[] = [];
  for await (const { config, state } of streams.list()) {
    for (let seq = state.first_seq; seq > 0 && seq <= state.last_seq; seq += 1) {
      events.push((await streams.getMessage(config.name, { seq }))!.string());
    }
  }
  return events;
}

it('has put no secret in any log, span, metric, event or table', async () => {
  const { plane, processes, receiver, coder } = scene;
  // What drivers say of a lost server is the likeliest place for its password.
  await plane.servers.restartPostgres({ meanwhile: () => coder.call('datetime') });
  await eventually(async () => expect((await coder.call('datetime')).is_error).toBe(false));
  const tables = await plane.database.query<{ rows: string }>(
    `SELECT query_to_xml(format('TABLE %I.%I', schemaname, tablename), true, false, '') AS rows
     FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`,
  );
  const events = await publishedEvents();
  await Promise.all(Object.values(processes).map(({ kill }) => kill('SIGTERM')));

  const places = {
    Draining: Object.values(processes).map(({ output }) => output()),
    severityText: receiver.bodies('logs'),
    'execute_tool tell': receiver.bodies('traces'),
    'toolplane.redactions': receiver.bodies('metrics'),
    'call.refused': events,
    'I was given': tables,
  };
  const secrets = {
    ...PLANTED,
    ...plane.keys.acme,
    master: plane.masterKey,
    encryption: plane.env.TOOLPLANE_ENCRYPTION_KEYS,
    nats: plane.env.TOOLPLANE_NATS_PASSWORD,
    postgres: new URL(plane.servers.databaseUrl).password,
  };
  for (const [expected, content] of Object.entries(places)) {
    const text = JSON.stringify(content);
    const leaks = Object.entries(secrets)
      .filter(([, secret]) => text.includes(secret))
      .map(([name, secret]) => `${name} after ${text.split(secret)[0]!.slice(-300)}`);
    expect([expected, text.includes(expected), leaks]).toEqual([expected, true, []]);
  }
});
