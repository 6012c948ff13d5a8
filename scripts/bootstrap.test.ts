import fs from 'node:fs';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { describeUnmetRequirements } from './setup/requirements.mjs';
import { makeRepository, type Repository } from './testing/repository.ts';

const OUTSIDE_SERVERS = ['--nats-url=n', '--database-url', 'd b'];
const NPM = `const fs = require('fs');
console.log('npm', process.argv[2]);
fs.mkdirSync('node_modules/left-pad', { recursive: true });
fs.copyFileSync('package-lock.json', 'node_modules/.package-lock.json');`;

let repository: Repository;

const start = () =>
  repository.node(['scripts/bootstrap.mjs', 'start', ...OUTSIDE_SERVERS], {
    npm_execpath: repository.at('npm/npm-cli.js'),
  });

function lockVersion(version: string) {
  const packages = { 'node_modules/left-pad': { version } };
  repository.write('package-lock.json', JSON.stringify({ packages }));
}

beforeEach(() => {
  repository = makeRepository({
    'apps/cli/src/main.ts': 'console.log(process.argv.slice(2).join("|")); process.exitCode = 3;',
    'libs/extra/src/index.ts': 'export const extra = 1;',
    'libs/extra/build.mjs': 'console.log("own build step");',
    'npm/npm-cli.js': NPM,
    'npm/package.json': '{}',
  });
});
afterEach(() => repository.remove());

it('builds only what is stale, and passes arguments and the exit status through', () => {
  const first = start();
  expect(first).toMatchObject({
    status: 3,
    stdout: 'up|--sample|--nats-url=n|--database-url|d b\n',
  });
  expect(first.output).toContain('own build step');
  expect(fs.statSync(repository.at('dist/apps/cli/src/main.js')).mode & 0o111).toBe(0o111);
  expect(start().output).not.toContain('Building');

  fs.rmSync(repository.at('libs/extra'), { recursive: true });
  expect(start().output).toContain('Building');
  expect(fs.readdirSync(repository.at('dist/libs/extra/src'))).toEqual([]);
});

it('starts nothing after a failed build, however often it is asked', () => {
  repository.write('libs/extra/src/index.ts', 'export const extra: string = 1;');
  for (const attempt of [start(), start()]) {
    expect(attempt).toMatchObject({ status: 1, stdout: '' });
    expect(attempt.output).toContain('libs/extra/src/index.ts');
  }
});

it('installs when packages are missing or stale, but never through a link', () => {
  const isStale = () => start().output.includes('npm ci\n');
  lockVersion('1.0.0');
  expect(isStale()).toBe(false);

  fs.unlinkSync(repository.at('node_modules'));
  expect([isStale(), isStale()]).toEqual([true, false]);
  lockVersion('2.0.0');
  expect(isStale()).toBe(true);
});

it('names an old Node and the missing servers in one message', () => {
  const bare = { nodeVersion: '20.18.3', hasApt: false, env: { TOOLPLANE_PROGRAM_PATH: '' } };
  expect(describeUnmetRequirements('start', [], bare)).toMatch(
    /Node 20\.19 or later, and this is 20\.18\.3[^]*NATS[^]*Postgres[^]*brew install nats-server/,
  );
  const current = { ...bare, nodeVersion: '20.19.0' };
  expect(describeUnmetRequirements('test', [], current)).toContain('has no apt-get');
  expect(describeUnmetRequirements('test', [], { ...current, hasApt: true })).toBe('');
  expect(describeUnmetRequirements('start', OUTSIDE_SERVERS, current)).toBe('');
});
