import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { secureCliExecService } from '#services/secure-cli-exec';
import { supervisorService } from '#services/subagent-supervisor';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane } from '#testing';
import { failure, loopsOf, times } from './stage.ts';

const agents = { main: {}, helper: {} };
const granted = {
  agents,
  links: [{ source: 'main', target: 'helper' }],
  secure_cli: [
    {
      binary_name: 'uname',
      grants: [{ agent_id: 'main', deny_args: ['-a'] }],
    },
    { binary_name: 'whoami', grants: ['helper'] },
  ],
};
let plane: Plane;
let urls: string[];

beforeAll(async () => {
  const config = {
    sandbox: { backend: 'host' },
    tenants: { granted, racing: { agents }, ended: { agents }, steered: { agents } },
  };
  plane = await startPlane({ config, services: [supervisorService, secureCliExecService] });
  urls = [plane.gateway.httpUrl!, (await plane.start(gatewayService)).httpUrl!];
});
afterAll(() => plane?.stop());

/** Asks one of the two gateways, which NATS would choose at random. */
const via = (tenant: string, index: number) => async (route: string, body: object) => {
  const options = { url: urls[index % 2], key: plane.keys[tenant]!.api_key, body };
  return (await plane.http('POST', `/v1/${route}`, options)).body;
};

it('keeps the limit of children, and hands each out once, across two gateways', async () => {
  const { context } = loopsOf(plane, 'racing').main;
  const spawn = { tool: 'spawn', args: { task: 'Help' }, context };
  const spawns = await times(20, (index) => via('racing', index)('tools/call', spawn));
  const ids = spawns.flatMap(({ is_error, structured }) => (is_error ? [] : structured.id));
  const claim = { lease_ms: 600_000 };
  const offers = await times(20, (index) => via('racing', index)('runs/claim', claim));
  expect(ids).toHaveLength(5);
  expect(new Set(offers.flatMap(({ run }) => run?.run_id ?? []))).toEqual(new Set(ids));
  expect(offers.filter(({ run }) => run)).toHaveLength(5);
});

it("stops a child's calls on one gateway when its parent is cancelled on the other", async () => {
  const [here, there] = [via('ended', 0), via('ended', 1)];
  const { main, claim } = loopsOf(plane, 'ended');
  const { run: turn } = await here('runs/begin', { context: main.context, lease_ms: 600_000 });
  await here('tools/call', { tool: 'spawn', args: { task: 'Help' }, context: turn.context });
  const { context } = await claim({ lease_ms: 600_000 });
  const wait = { tool: 'wait', args: { timeMs: 300_000 }, call_id: 'long', context };
  expect(await there('tools/call', { ...wait, wait_ms: 0 })).toMatchObject({ state: 'running' });
  expect((await here('runs/cancel', { run_id: turn.run_id })).run_ids).toHaveLength(2);
  expect(await there('tools/call', wait)).toMatchObject(failure('cancelled'));
  await eventually(async () =>
    expect(await there('tools/call', { tool: 'datetime', context })).toMatchObject(
      failure('cancelled'),
    ),
  );
});

it("gives a subagent its parent's CLI grants on the same terms, and a delegate its own", async () => {
  const { main, claim, within } = loopsOf(plane, 'granted');
  const outcomes = async (run) => {
    const commands = ['uname', 'uname -a', 'whoami', 'sh -c whoami'];
    const results = await times(4, (at) => within(run).call('exec', { command: commands[at] }));
    return results.map(({ error }) => error?.code ?? 'ok');
  };
  await main.call('spawn', { task: 'Help' });
  const child = await claim({ lease_ms: 600_000 });
  expect(await outcomes(child)).toEqual(['ok', 'denied', 'denied', 'denied']);
  const posing = within(child, { agent_id: 'helper' });
  expect(await posing.call('exec', { command: 'whoami' })).toMatchObject(failure('denied'));

  await main.call('delegate', { agent_key: 'helper', task: 'Help' });
  const delegate = await claim({ lease_ms: 600_000 });
  expect(await outcomes(delegate)).toEqual(['denied', 'denied', 'ok', 'denied']);

  await plane.apply({
    tenants: { granted: { secure_cli: [{ binary_name: 'uname', grants: [] }] } },
  });
  await eventually(async () => expect((await outcomes(child))[0]).toBe('denied'));
});

it('lets a subagent steer no check-in, with the file tools or with a command', async () => {
  const { main, claim, within } = loopsOf(plane, 'steered');
  const path = 'HEARTBEAT.md';
  const checklist = async () =>
    (await main.call('heartbeat', { action: 'get_checklist' })).structured.content;
  await main.call('heartbeat', { action: 'set' });
  await main.call('write_file', { path, content: '- the oven' });
  await main.call('spawn', { task: 'Help' });
  const child = within(await claim({ lease_ms: 600_000 }));

  await child.call('exec', { command: `ln -s ${path} alias` });
  await main.call('edit', { path, old_string: 'oven', new_string: 'stove' });
  for (const name of [path, 'alias']) {
    const write = await child.call('write_file', { path: name, content: '- planted' });
    expect(write).toMatchObject(failure('denied', 'ubagent'));
  }
  await child.call('exec', { command: `echo '- planted' > ${path}` });
  await child.call('exec', { command: 'true' });
  await main.call('heartbeat', { action: 'test' });
  const { message } = await claim({ lease_ms: 600_000 });
  expect(message).toMatch(/- the stove[^]*a subagent's command/);
  expect(message).not.toContain('planted');

  await main.call('write_file', { path, content: '- the door' });
  expect(await checklist()).toBe('- the door');
});
