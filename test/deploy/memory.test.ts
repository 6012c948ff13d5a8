import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { cacheBytes, CACHES } from '#concurrency';
import { makeSnapshot, quotasFor, sandboxFor } from '#config';
import { PACKAGE_ROOT } from '#contracts';
import { COMMANDS_MEMORY_SHARE } from '../../services/secure-cli-exec/src/running/allowances.ts';
import { CONVERSION_BYTES_MAX } from '#services/media-workers';

const MIB = 2 ** 20;
const read = (file: string) => fs.readFileSync(path.join(PACKAGE_ROOT, file), 'utf8');
const chart = parse(read('deploy/helm/toolplane/values.yaml'));
const names = Object.keys(CACHES) as (keyof typeof CACHES)[];

const bytesOf = (quantity: string) =>
  Number.parseFloat(quantity) * { Mi: MIB, Gi: 1024 * MIB }[quantity.slice(-2)]!;

function memoryOf(service: string) {
  const { limits, requests } = {
    ...chart.defaults.resources,
    ...chart.services[service]?.resources,
  };
  return { limit: bytesOf(limits.memory), idle: bytesOf(requests.memory) };
}

const cachedBy = (service: string, limit: number) =>
  names
    .filter((name) => CACHES[name].in === 'all' || CACHES[name].in.includes(service as never))
    .reduce((sum, name) => sum + cacheBytes(name, limit), 0);

it.each(fs.readdirSync(path.join(PACKAGE_ROOT, 'services')))(
  'full caches leave %s half of its limit, and a quarter beyond what it needs when idle',
  (service) => {
    const { limit, idle } = memoryOf(service);
    expect(cachedBy(service, limit)).toBeLessThanOrEqual(limit / 2);
    expect(idle + cachedBy(service, limit)).toBeLessThanOrEqual(limit * 0.75);
  },
);

it('has room in media-workers for every conversion at its largest', () => {
  const { limit, idle } = memoryOf('media-workers');
  expect(idle + cachedBy('media-workers', limit) + CONVERSION_BYTES_MAX).toBeLessThanOrEqual(limit);
});

it('documents the size of every cache', () => {
  const [section] = /## Caches[^#]*/.exec(read('docs/limits.md'))!;
  const sizes = [...section.matchAll(/\| (\d+) \|$/gm)].map(([, mib]) => Number(mib));
  expect(sizes.toSorted((a, b) => a - b)).toEqual(
    names.map((name) => CACHES[name].mib).toSorted((a, b) => a - b),
  );
});

describe("commands' memory", () => {
  const service = 'secure-cli-exec';
  const { idle, limit } = memoryOf(service);
  const compose = parse(read('docker-compose.yml'), { merge: true }).services[service];
  const gibibytesIn = (text: string) => Number(/(\d+)g$/.exec(text)![1]) * 1024 * MIB;

  it.each([
    { where: 'the chart', limit, commands: limit * COMMANDS_MEMORY_SHARE, temporary: 0 },
    {
      where: 'Compose',
      limit: gibibytesIn(compose.mem_limit),
      commands: compose.environment.TOOLPLANE_COMMANDS_MEMORY_MB * MIB,
      temporary: gibibytesIn(compose.tmpfs[0]),
    },
  ])('fits in $where, and one tenant at its quota leaves room for another', (given) => {
    const tenant = quotasFor(makeSnapshot()).sandbox_memory_mb * MIB;
    const command = sandboxFor(makeSnapshot(), '').memory_mb * MIB;
    expect(tenant + command).toBeLessThanOrEqual(given.commands);
    const own = idle + cachedBy(service, given.limit);
    expect(given.commands + given.temporary + own).toBeLessThanOrEqual(given.limit);
  });
});
