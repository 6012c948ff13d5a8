import { spawn } from 'node:child_process';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, it, jest } from '@jest/globals';
import { Relay } from '#event-store';
import { isPaused } from '#local-servers';
import { ServerKeeper } from './server-keeper.ts';

afterEach(() => void jest.restoreAllMocks());

it('leaves a paused NATS alone, and restarts one that runs and takes no events', async () => {
  const child = spawn('sleep', ['600']);
  const restart = jest.fn(async () => undefined);
  const nats: any = { pid: child.pid, crashed: new Promise(() => undefined), restart };
  // Each look at the clock finds it ten minutes later.
  let nowMs = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => (nowMs += 600_000));
  jest.spyOn(console, 'error').mockImplementation(() => undefined);
  const looks = jest.spyOn(Relay, 'isAnyRefused', 'get').mockReturnValue(true);
  const keeper = new ServerKeeper(os.tmpdir(), { nats });
  try {
    child.kill('SIGSTOP');
    while (!(await isPaused(child.pid!))) await sleep(10);
    keeper.start();
    while (looks.mock.calls.length < 2) await sleep(10);
    expect(restart).not.toHaveBeenCalled();
    child.kill('SIGCONT');
    while (restart.mock.calls.length === 0) await sleep(10);
  } finally {
    child.kill('SIGKILL');
    await keeper.stop();
  }
});
