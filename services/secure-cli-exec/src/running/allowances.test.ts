import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, expect, it } from '@jest/globals';
import { makeSnapshot, sandboxFor } from '#config';
import { ServiceSettings } from '#service';
import { eventually } from '#testing';
import { workspaceOf } from '#tool-kit';
import { Allowances } from './allowances.ts';
import type { CommandAllowance } from './command-allowance.ts';

const MIB = 1024 ** 2;
const SILENT = { head: '', tail: '' };
const volume = mkdtempSync(join(tmpdir(), 'allowances-'));
const endings: (() => Promise<unknown>)[] = [];
let allowances: Allowances;

beforeEach(() => {
  allowances = new Allowances(new ServiceSettings({ TOOLPLANE_COMMANDS_MEMORY_MB: '1000' }));
});
afterEach(() => Promise.all(endings.splice(0).map((end) => end())));
afterAll(() => rmSync(volume, { recursive: true }));

/** Runs `work` in the place of a command. */
async function runAs(tenant: string, work: (allowance: CommandAllowance) => unknown, quotas = {}) {
  const snapshot = makeSnapshot({ tenant, config: { agents: { coder: {} }, quotas } });
  const workspace = workspaceOf(volume, snapshot, 'coder', 'user');
  await workspace.ensure();
  const context = { snapshot, workspace, caller: { context: { agent_id: 'coder' } } } as never;
  const run = async ({ allowance }) => (await work(allowance), { exitCode: 0, stderr: SILENT });
  const sandbox = allowances.around({ run } as never, sandboxFor(snapshot, 'coder'), context);
  return sandbox.run({} as never);
}

/** The allowance of a running command, to which the test reports as a launcher would. */
const start = (tenant: string, memoryMb = 1) =>
  new Promise<CommandAllowance>((started, refused) => {
    const work = (allowance: CommandAllowance) =>
      new Promise<void>((exit) => {
        endings.push(() => (exit(), running));
        allowance.note({ memoryBytes: memoryMb * MIB });
        started(allowance);
      });
    const running = runAs(tenant, work).catch(refused);
  });

it.each(['workspace_disk_mb', 'disk_mb'])(
  'sees a short command pass %s while a neighbour frees as much of the disk',
  async (key) => {
    const neighbours = join(volume, 'neighbours');
    writeFileSync(neighbours, Buffer.alloc(8 * MIB));
    const fill = ({ workspace }: CommandAllowance) => {
      rmSync(neighbours);
      writeFileSync(join(workspace.root, 'big'), Buffer.alloc(5 * MIB));
    };
    const { revocation } = await runAs(key.replaceAll('_', '-'), fill, { [key]: 4 });
    expect(revocation?.message).toContain(`quotas.${key}`);
  },
);

it('starts nothing more for the largest tenant once the replica is nearly full', async () => {
  await start('acme', 500);
  await start('beta', 400);
  await start('acme');
  await expect(start('acme')).rejects.toMatchObject({ code: 'overloaded' });
  expect((await start('beta')).failure).toBeUndefined();
});

it("ends the largest tenant's largest command when another's takes the replica over", async () => {
  const commands = [await start('acme', 300), await start('acme', 250), await start('beta', 451)];
  expect(commands.map(({ failure }) => failure?.code)).toEqual([
    'quota_exceeded',
    undefined,
    undefined,
  ]);
});

it('holds a spinning tenant to half while another is busy, and then lets it go', async () => {
  const [spinner, other] = [await start('acme'), await start('beta')];
  let pace = Infinity;
  spinner.onPace((cpus) => (pace = cpus));
  const until = (busy: CommandAllowance[], isPaced: () => void) =>
    eventually(() => {
      for (const command of busy) command.noteCpu(1e9);
      isPaced();
    });
  await until([spinner, other], () => expect(pace).toBeLessThanOrEqual(availableParallelism() / 2));
  await until([spinner], () => expect(pace).toBe(Infinity));
});
