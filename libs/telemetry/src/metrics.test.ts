import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { boundedLabel, counter, gauge, metricsPage, startTelemetry } from './index.ts';

let telemetry;
beforeAll(async () => {
  telemetry = await startTelemetry('test', (line) => line);
});
afterAll(() => telemetry.stop());

it('drops the series of a gauge once it is no longer observed, and keeps counting', async () => {
  const count = counter('visits', 'Visits');
  let servers = ['kept', 'removed'];
  const withdraw = gauge('server.up', 'Up', (observe) => {
    for (const server of servers) observe(1, { server });
  });
  count(2);
  expect(await metricsPage()).toContain('server_up{server="removed"} 1');
  servers = ['kept'];
  count(3);
  const page = await metricsPage();
  withdraw();
  expect(page).toContain('server_up{server="kept"} 1');
  expect(page).not.toContain('removed');
  expect(page).toContain('visits_total 5');
});

it('gives the other metrics when one gauge fails and another never answers', async () => {
  const withdrawals = [
    gauge('silent', 'Silent', () => new Promise(() => {})),
    gauge('broken', 'Broken', () => Promise.reject(new Error('no database'))),
  ];
  expect(await metricsPage()).toMatch(/^process_memory_usage\{.*\} \d+/m);
  withdrawals.forEach((withdraw) => withdraw());
});

it('lets a label take only so many values', () => {
  const label = boundedLabel(2);
  expect(['a', 'b', 'c', 'a'].map(label)).toEqual(['a', 'b', '_other', 'a']);
});
