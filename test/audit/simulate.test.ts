import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { pack } from '#config';
import { recordIdAt } from '#journal';
import { type Plane, startPlane } from '#testing';
import { Simulator } from '../../services/tool-gateway/src/admin/simulation/simulator.ts';
import { adminOf } from '../admin/admin.ts';

const rule = (name, folder, verdict) => ({
  name,
  tools: ['write_file'],
  when: `args.path.startsWith("${folder}/")`,
  verdict,
});
const inForce = {
  tools: { rules: [rule('production', 'prod', 'ask'), rule('vault', 'vault', 'deny')] },
  agents: { coder: {}, reader: { tools_config: { deny: ['write_file'] } } },
};
const proposed = {
  tools: { deny: ['datetime'], rules: [rule('production', 'notes', 'ask')] },
  agents: inForce.agents,
};

let plane: Plane;
let files = 0;
beforeAll(async () => {
  plane = await startPlane({ config: { tenants: { acme: inForce, other: inForce } } });
  const coder = plane.as('acme', 'coder');
  const write = (file, content = '#', agent = coder) =>
    agent.call('write_file', { path: file, content });
  for (let count = 0; count < 5; count += 1) await coder.call('datetime');
  for (const file of ['notes/a', './x/../notes/b', 'prod/a', 'vault/a', 'free']) await write(file);
  await write('notes/token', `ghp_${'a1B2c3D4e'.repeat(4)}`);
  await write('free', '#', plane.as('acme', 'reader'));
  await coder.call('no_such_tool');
  await plane.as('other', 'coder').call('datetime');
});
afterAll(() => plane?.stop());

const simulate = (tenant, more = {}) =>
  adminOf(plane).post('tenants/acme/simulate', {
    document: { tenants: { acme: tenant } },
    ...more,
  });

async function command(document, ...flags) {
  const file = path.join(plane.servers.folder, `proposal-${(files += 1)}.json`);
  await writeFile(file, JSON.stringify(document));
  return plane.cli(['simulate', '-f', file, ...flags]);
}

describe('a replay', () => {
  it('reproduces the recorded verdicts under the configuration in force', async () => {
    expect(await simulate(inForce)).toMatchObject({
      counts: { calls: 13, unchanged: 11, redacted: 1, never_judged: 1 },
      changes: [],
    });
  });

  it('reports each change by agent and tool, with examples, and saves nothing', async () => {
    const before = await adminOf(plane).get('tenants/acme');
    const { counts, changes } = await simulate(proposed, { prune: true });
    expect(counts).toMatchObject({
      newly_denied: 5,
      newly_held: 2,
      newly_allowed: 2,
      unchanged: 2,
    });
    expect(changes.map((c) => `${c.agent_id} ${c.tool} ${c.before}>${c.after} ${c.calls}`)).toEqual(
      [
        'coder datetime allow>deny 5',
        'coder write_file allow>ask 2',
        'coder write_file ask>allow 1',
        'coder write_file deny>allow 1',
      ],
    );
    expect(changes[0].examples).toHaveLength(3);
    expect(changes[1].examples[0]).toMatchObject({
      args: expect.stringContaining('notes/a'),
      reason: expect.stringContaining('production'),
    });
    expect(await adminOf(plane).get('tenants/acme')).toEqual(before);
  });

  it('judges a redacted call when its tool is gone, whatever the arguments were', async () => {
    const { counts } = await simulate({ tools: { deny: ['write_file'] } });
    expect(counts).toMatchObject({ redacted: 0, newly_denied: 5 });
  });

  it('goes through a long journal page by page, and counts each call once', async () => {
    const today = recordIdAt(Date.now() - 1_000);
    await plane.database.query(
      `INSERT INTO gateway.call_events
       SELECT $1 || '-7000-8000-' || lpad(copy::text, 12, '0'), 1, 'long', type, at, data, NULL, NULL, digest, payload
       FROM gateway.call_events, generate_series(1, 9000) AS copy WHERE tenant = 'other' AND version = 1`,
      [today],
    );
    const packed = await pack({ document: { tenants: { long: proposed } }, origins: {} });
    const proposal = { actor: { kind: 'master' }, tenant: 'long', packed, prune: false } as any;
    const denied: number[] = [];
    let page_token = '';
    do {
      const page = await plane.gateway.get(Simulator).page(proposal, { page_token }, 0);
      denied.push(page.counts.newly_denied);
      page_token = page.next_page_token;
    } while (page_token);
    expect(denied).toEqual([4000, 4000, 1000]);
  });

  it('keeps to the span of time', async () => {
    expect((await simulate(proposed, { until: '2020-01-01' })).counts.calls).toBe(0);
    expect((await simulate(proposed, { since: 'yesterday' })).error.message).toMatch(/since/);
    expect((await simulate(proposed, { page_token: 'x' })).error.message).toMatch(/page_token/);
  });
});

describe('toolplane simulate', () => {
  it('fails only on the kinds of change that it is told to', async () => {
    const document = { tenants: { acme: { tools: { deny: ['datetime'] } } } };
    const [strict, lenient] = await Promise.all([
      command(document, '--since', '1h', '--fail-on', 'denied'),
      command(document, '--fail-on', 'allowed,held'),
    ]);
    expect(strict).toMatchObject({ status: 1, stderr: expect.stringContaining('5 newly denied') });
    expect(strict.stdout).toMatch(/acme +coder +datetime +allowed +denied +5/);
    expect(lenient.status).toBe(0);
  });

  it('replays every tenant for a change to the platform', async () => {
    const { stdout } = await command({ tools: { deny: ['datetime'] } }, '--json');
    expect(JSON.parse(stdout).changes).toMatchObject([
      { tenant: 'acme', calls: 5 },
      { tenant: 'other', calls: 1 },
    ]);
  });

  it('refuses a file that apply would refuse', async () => {
    const { status, stderr } = await command({
      tenants: { acme: { tools: { profile: 'codng' } } },
    });
    expect([status, stderr]).toEqual([1, expect.stringContaining('coding')]);
  });
});
