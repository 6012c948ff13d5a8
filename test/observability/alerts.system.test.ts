import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from '@jest/globals';
import { PACKAGE_ROOT } from '#contracts';

const cwd = path.join(PACKAGE_ROOT, 'deploy/observability');
const namesIn = (file: string, pattern: RegExp) =>
  new Set(fs.readFileSync(path.join(cwd, file), 'utf8').match(pattern));

it.each([
  'check config prometheus.yml',
  'check config --agent exec-metrics.yml',
  'test rules alerts.test.yml',
])('promtool %s', (words) => {
  const { status, stdout, stderr } = spawnSync('promtool', words.split(' '), {
    cwd,
    encoding: 'utf8',
  });
  expect({ status, stdout, stderr }).toMatchObject({ status: 0, stderr: '' });
});

it('has a test and a row in the runbook for each alert', () => {
  const alerts = namesIn('alerts.yml', /(?<=alert: )\w+/g);
  expect(namesIn('alerts.test.yml', /(?<=alertname: )\w+/g)).toEqual(alerts);
  expect(namesIn('../../docs/observability.md', /(?<=^\| `)Toolplane\w+/gm)).toEqual(alerts);
});
