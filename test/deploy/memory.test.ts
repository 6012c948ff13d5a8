import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { cacheBytes, CACHES } from '#concurrency';
import { PACKAGE_ROOT } from '#contracts';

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

it('documents the size of every cache', () => {
  const [section] = /## Caches[^#]*/.exec(read('docs/limits.md'))!;
  const sizes = [...section.matchAll(/\| (\d+) \|$/gm)].map(([, mib]) => Number(mib));
  expect(sizes.toSorted((a, b) => a - b)).toEqual(
    names.map((name) => CACHES[name].mib).toSorted((a, b) => a - b),
  );
});
