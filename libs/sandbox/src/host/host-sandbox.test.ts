import { describe, expect, it } from '@jest/globals';
import { refuse } from '#contracts';
import { eventually, namedSleep } from '#testing';
import { itLasts } from '../testing/lasting.suite.ts';
import { itEndsCommands, itRunsCommands } from '../testing/running.suite.ts';
import { itSealsCommands } from '../testing/seal.suite.ts';
import { useWorkbench } from '../testing/workbench.ts';
import { HostSandbox } from './host-sandbox.ts';

describe('with the launcher', () => {
  const bench = useWorkbench(() => new HostSandbox());
  itRunsCommands(bench);
  itEndsCommands(bench);
  itLasts(bench);
  itSealsCommands(bench);
});

describe('without the launcher', () => {
  const bench = useWorkbench(() => new HostSandbox(async () => refuse('unavailable', 'None.')));

  it('runs a command and ends its process group', async () => {
    const sleep = namedSleep();
    const outcome = await bench.run(`${sleep.command} & echo hi; exit 3`);
    expect(outcome).toMatchObject({ ending: 'exited', exitCode: 3, out: 'hi\n' });
    await eventually(() => expect(sleep.count()).toBe(0));
  });

  it('ends it on timeout', async () => {
    const sleep = namedSleep();
    const outcome = await bench.run(`${sleep.command} & wait`, { timeoutMs: 200 });
    expect(outcome.ending).toBe('timeout');
    await eventually(() => expect(sleep.count()).toBe(0));
  });
});
