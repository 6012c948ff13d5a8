import { mkdtempSync, rmSync } from 'node:fs';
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

/** The allowance of a running command, to which the test reports as a launcher would. */
async function start(tenant: string, memoryMb = 1): Promise<CommandAllowance> {
  const snapshot = makeSnapshot({ tenant, config: { agents: { coder: {} } } });
  const workspace = workspaceOf(volume, snapshot, 'coder', 'user');
  await workspace.ensure();
  const context = { snapshot, workspace, caller: { context: { agent_id: 'coder' } } } as never;
  return new Promise((started, refused) => {
    const run = ({ allowance }) =>
      new Promise((exit) => {
        endings.push(() => (exit({ exitCode: 0, stderr: SILENT }), running));
        allowance.note({ memoryBytes: memoryMb * MIB });
        started(allowance);
      });
    const sandbox = allowances.around({ run } as never, sandboxFor(snapshot, 'coder'), context);
    const running = sandbox.run({} as never).catch(refused);
  });
}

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
