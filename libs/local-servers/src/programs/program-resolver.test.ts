import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { ensurePrograms, resolveProgram } from './program-resolver.ts';

const RELEASE = `nats-server-v2.10.27-${process.platform}-${process.arch.replace('x64', 'amd64')}`;

let root: string;
let env: NodeJS.ProcessEnv;
let releases: http.Server;
let published: Map<string, Buffer | string>;

function writeProgram(file: string, body: string) {
  fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
  fs.writeFileSync(path.join(root, file), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

function publishRelease() {
  writeProgram(`${RELEASE}/nats-server`, 'echo "nats-server: v2.10.27"');
  const archive = execFileSync('tar', ['-czf', '-', RELEASE], { cwd: root });
  const digest = createHash('sha256').update(archive).digest('hex');
  published.set(`/v2.10.27/${RELEASE}.tar.gz`, archive);
  published.set('/v2.10.27/SHA256SUMS', `${digest}  ${RELEASE}.tar.gz\n`);
}

beforeEach(async () => {
  root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-test-')));
  fs.chmodSync(root, 0o755);
  published = new Map();
  releases = http.createServer(({ url = '' }, response) => {
    response.writeHead(published.has(url) ? 200 : 404).end(published.get(url));
  });
  await once(releases.listen(0, '127.0.0.1'), 'listening');
  writeProgram('tools/apt-get', 'exit 127');
  env = {
    PATH: `${root}/tools`,
    TOOLPLANE_CACHE: `${root}/cache`,
    TOOLPLANE_PROGRAM_PATH: `${root}/first:${root}/second`,
    TOOLPLANE_NATS_RELEASES_URL: `http://127.0.0.1:${(releases.address() as AddressInfo).port}`,
  };
});
afterEach(() => {
  releases.close().closeAllConnections();
  fs.rmSync(root, { recursive: true });
});

it('names everything missing in one message, with a command for each system', async () => {
  const { message } = await ensurePrograms(['nats', 'postgres'], { env }).catch((error) => error);
  expect(message).toMatch(/NATS 2\.9 or later[^]*answered 404[^]*Postgres 14 or later/);
  expect(message).toContain('sudo apt-get install -y nats-server postgresql\n');
  expect(message).toContain('brew install nats-server postgresql@17\n');
  expect(message).toMatch(/docker run .*nats:2.*docker run .*postgres:17/);
});

it('passes over a version that is too old', async () => {
  writeProgram('first/nats-server', 'echo "nats-server: v2.8.4"');
  await expect(resolveProgram('nats', { env })).rejects.toThrow('it is nats-server: v2.8.4');
  writeProgram('second/nats-server', 'echo "nats-server: v2.9.0"');
  expect((await resolveProgram('nats', { env })).path).toBe(`${root}/second/nats-server`);
});

it('insists on the version of Postgres that wrote the data', async () => {
  writeProgram('first/postgres', 'echo "postgres (PostgreSQL) 17.2"');
  writeProgram('first/initdb', '');
  expect((await resolveProgram('postgres', { env })).version).toContain('17.2');
  await expect(resolveProgram('postgres', { env, major: 15 })).rejects.toThrow(
    /Postgres 15, which wrote the data folder[^]*install -y postgresql-15/,
  );
});

it("fetches the maker's release once, and says so", async () => {
  publishRelease();
  const said: string[] = [];
  const fetched = await resolveProgram('nats', { env, say: (line) => said.push(line) });
  expect(fetched.path).toBe(`${root}/cache/nats-v2.10.27/nats-server`);
  expect(said.join('\n')).toMatch(/NATS is not installed[^]*Downloading http/);
  published.clear();
  expect(await resolveProgram('nats', { env })).toEqual(fetched);
});

it('keeps nothing of a release that fails its checksum', async () => {
  publishRelease();
  published.set(`/v2.10.27/${RELEASE}.tar.gz`, 'something else');
  await expect(resolveProgram('nats', { env })).rejects.toThrow('does not match its published');
  expect(fs.readdirSync(`${root}/cache`)).toEqual([]);
});

it('fetches nothing when told not to', async () => {
  publishRelease();
  await expect(resolveProgram('nats', { env: { ...env, TOOLPLANE_FETCH: 'off' } })).rejects.toThrow(
    'TOOLPLANE_FETCH is off',
  );
});

it('runs nothing from a cache that others can write to', async () => {
  writeProgram('cache/nats-v2.10.27/nats-server', 'echo "nats-server: v2.10.27"');
  fs.chmodSync(`${root}/cache`, 0o777);
  await expect(resolveProgram('nats', { env })).rejects.toThrow('other users can write to');
});
