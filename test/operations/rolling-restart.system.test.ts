import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, it } from '@jest/globals';
import { connect } from '#client';
import { SERVICE_NAMES } from '#contracts';
import { eventually, type Plane, startPlane } from '#testing';
import { FakeProvider } from '../../services/media-workers/src/testing/fake-provider.ts';
import { FIXTURE, stdioServer, untilListed } from '../mcp/support.ts';
import { ACME, TOOL_SERVICES } from './workload.ts';

const PACE_MS = 100;
const SLOW_MS = 700;

let plane: Plane;
let site: FakeProvider;
afterAll(async () => {
  await plane?.stop();
  site?.stop();
});

const callsOfEachService = (): [string, object][] => [
  ['write_file', { path: 'marks', content: '#', append: true, deliver: false }],
  ['wait', { timeMs: SLOW_MS }],
  ['exec', { command: `sleep ${SLOW_MS / 1000}; printf '#' >> commands` }],
  ['mcp_fixture__slow', { stepMs: SLOW_MS }],
  ['web_fetch', { url: `${site.url}/slow` }],
  ['cron', { action: 'list' }],
  ['team_tasks', { action: 'list' }],
];

it('fails no call, and repeats none, while every service is replaced', async () => {
  site = await FakeProvider.start();
  const page = { headers: { 'content-type': 'text/plain' }, body: 'Late' };
  site.on('GET /slow', () => sleep(SLOW_MS, page));
  const acme = { ...ACME, mcp_servers: { fixture: stdioServer([FIXTURE, 'stdio']) } };
  plane = await startPlane({
    config: {
      tools: { rate_limit_per_hour: 0 },
      network: { allow_private: ['127.0.0.1'] },
      tenants: { acme },
    },
    services: TOOL_SERVICES,
    env: { TOOLPLANE_DRAIN_MS: '25000' },
  });
  const coder = plane.as('acme', 'coder');
  await untilListed(coder, 'mcp_fixture__slow');

  // A bare NATS client, which tries nothing twice.
  const [done, failures] = [new Map<string, number>(), [] as string[]];
  const call = async (tool, args) => {
    const { state, error } = await coder.call(tool, args);
    if (error || state !== 'finished') failures.push(`${tool}: ${error?.message ?? state}`);
    done.set(tool, (done.get(tool) ?? 0) + 1);
  };
  // First calls load modules. All at once, they would starve the seven services of this process.
  for (const [tool, args] of callsOfEachService()) await call(tool, args);
  let isLoading = true;
  const loading = callsOfEachService().map(async ([tool, args]) => {
    while (isLoading) {
      await call(tool, args);
      await sleep(PACE_MS);
    }
  });
  try {
    for (const name of SERVICE_NAMES) {
      await plane
        .spawn(name)
        .then(({ httpUrl }) =>
          eventually(async () => expect((await fetch(`${httpUrl}/readyz`)).status).toBe(200)),
        );
      await plane.services[name]!.stop();
    }
  } finally {
    isLoading = false;
    await Promise.all(loading);
  }
  const marksIn = async (path) => (await coder.call('read_file', { path })).for_llm.length;
  expect([failures, done.size]).toEqual([[], 7]);
  expect(await marksIn('marks')).toBe(done.get('write_file'));
  expect(await marksIn('commands')).toBe(done.get('exec'));
});

it('on SIGTERM turns unready, finishes an HTTP call, turns later ones away, and exits with 0', async () => {
  const { httpUrl: url, kill, child } = await plane.spawn('tool-gateway');
  const [key, coder] = [plane.keys.acme!.api_key, plane.as('acme', 'coder')];
  const client = await connect({ url, key, retry: { attemptsMax: 1 } });
  const command = 'touch begun; until test -e released; do sleep 0.1; done; echo whole';
  const call = { tool: 'exec', args: { command }, call_id: randomUUID() };
  const result = client.call(call, coder.context);
  await eventually(async () => expect((await coder.call('list_files')).for_llm).toContain('begun'));

  const exited = kill('SIGTERM');
  await eventually(async () => {
    const later = await plane.http('POST', '/v1/tools/list', { key, url, body: {} });
    expect([later.status, later.body.error.code]).toEqual([503, 'unavailable']);
  });
  const statusOf = async (probe) => (await fetch(`${url}/${probe}`)).status;
  expect([await statusOf('healthz'), await statusOf('readyz')]).toEqual([200, 503]);
  await coder.call('write_file', { path: 'released', content: '', deliver: false });
  expect((await result).for_llm).toContain('whole');
  await exited;
  expect(child.exitCode).toBe(0);
});

it('goes on taking calls during the drain delay, while it says that it is not ready', async () => {
  const delay = { TOOLPLANE_DRAIN_DELAY_MS: '600000' };
  const { httpUrl: url, child } = await plane.spawn('tool-gateway', delay);
  child.kill('SIGTERM');
  await eventually(async () =>
    expect(await (await fetch(`${url}/readyz`)).text()).toBe('stopping\n'),
  );
  const [key, body] = [
    plane.keys.acme!.api_key,
    { tool: 'datetime', context: { agent_id: 'coder' } },
  ];
  const { status, headers } = await plane.http('POST', '/v1/tools/call', { key, url, body });
  expect([status, headers.get('connection')]).toEqual([200, 'close']);
});
