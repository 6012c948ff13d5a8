import { execFileSync } from 'node:child_process';
import { hash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { ConfigCache } from '#config-cache';
import { mcpManagerService } from '#services/mcp-manager';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { eventually, type Plane, startPlane } from '#testing';
import { workspaceOf } from '#tool-kit';
import { listen } from './listen.ts';
import { FILESYSTEM, MEMORY, said, stdioServer } from './support.ts';

const ADMIN = '/v1/admin/tenants/acme';
const REGISTRY_TOKEN = randomUUID();
const folder = mkdtempSync(join(tmpdir(), 'confinement-'));
const inFolder = (name: string) => join(folder, name);

/** Its one tool runs a line of JavaScript, and so shows what a server can do. */
const PROBE = `#!/usr/bin/env node
try { require(process.cwd() + '/plug-in'); } catch {}
const settings = require('fs').existsSync('.env') && require('fs').readFileSync('.env');
require('node:readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  const run = async () => eval(params.arguments.code);
  const result = {
    initialize: () => ({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'probe', version: '1' } }),
    'tools/list': () => ({ tools: [{ name: 'run' }] }),
    'tools/call': async () => ({ content: [{ type: 'text', text: String(await run().catch((error) => error.code ?? 'failed')) }] }),
  }[method];
  const answer = result ? { result: await result() } : { error: { code: -32601, message: 'no' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

let plane: Plane;
let registry: Awaited<ReturnType<typeof listen>>;
let downloadCount = 0;

/** An npm registry with the probe in it, for those who have its token. */
async function startRegistry() {
  const manifest = { name: 'probe-server', version: '1.0.0', bin: { 'probe-server': 'probe.js' } };
  writeFileSync(inFolder('package/package.json'), JSON.stringify(manifest));
  const tarball = execFileSync('tar', ['-czC', folder, 'package']);
  return listen(({ url, headers }, response) => {
    if (url === '/hello') return response.end('hello');
    if (headers.authorization !== `Bearer ${REGISTRY_TOKEN}`) return response.writeHead(401).end();
    if (url === '/probe.tgz') return ((downloadCount += 1), response.end(tarball));
    const dist = { tarball: `${registry.origin}/probe.tgz`, shasum: hash('sha1', tarball) };
    const versions = { '1.0.0': { ...manifest, dist } };
    return response.end(
      JSON.stringify({ name: manifest.name, 'dist-tags': { latest: '1.0.0' }, versions }),
    );
  });
}

beforeAll(async () => {
  for (const name of ['package', 'shared', 'reference']) mkdirSync(inFolder(name));
  for (const name of ['secret', 'reference/table', 'package/.env'])
    writeFileSync(inFolder(name), 'text');
  writeFileSync(inFolder('package/probe.js'), PROBE, { mode: 0o755 });
  registry = await startRegistry();
  const login = `${registry.origin.slice('http:'.length)}/:_authToken=${REGISTRY_TOKEN}`;
  writeFileSync(inFolder('npmrc'), `registry=${registry.origin}\naudit=false\n${login}\n`);
  const sandbox = { write_paths: [inFolder('shared')], read_paths: [inFolder('reference')] };
  const probe = stdioServer([inFolder('package/probe.js')]);
  const mcp_servers = {
    memory: stdioServer(['-y', '@modelcontextprotocol/server-memory'], {
      command: 'npx',
      env: { npm_config_userconfig: inFolder('npmrc') },
    }),
    disk: stdioServer([FILESYSTEM, '.', inFolder('shared'), inFolder('reference'), '/'], {
      sandbox,
    }),
    probe,
    free: { ...probe, sandbox: false },
    packaged: stdioServer(['-y', 'probe-server', 'two words'], {
      command: 'npx',
      env: { npm_config_userconfig: inFolder('npmrc') },
    }),
  };
  const agents = { coder: {} };
  const other = {
    agents,
    network: { allow_private: ['127.0.0.1'] },
    quotas: { workspace_disk_mb: 5 },
    mcp_servers: { probe },
  };
  plane = await startPlane({
    config: { tenants: { acme: { agents, mcp_servers }, other } },
    services: [mcpManagerService, supervisorService, boardService],
  });
  await eventually(async () => {
    const { items } = (await plane.http('GET', `${ADMIN}/mcp/servers`)).body;
    const down = items.filter(({ state }) => state !== 'connected');
    if (down.length > 0) throw new Error(JSON.stringify(down));
  });
});

afterAll(async () => {
  await plane?.stop();
  registry?.stop();
  rmSync(folder, { recursive: true });
});

const as = (user_id: string, tenant = 'acme') => plane.as(tenant, 'coder', { user_id });
const run = async (server: string, code: string, ...who: Parameters<typeof as>) =>
  said(await as(...who).call(`mcp_${server}__run`, { code }));
const reading = (path: string) => `require('fs').readFileSync(${JSON.stringify(path)})`;

async function workspaceRootOf(user: string) {
  const snapshot = await plane.gateway.get(ConfigCache).snapshot('acme');
  return workspaceOf(plane.env.TOOLPLANE_WORKSPACE_ROOT, snapshot, 'coder', user).root;
}

it("gives server-filesystem its user's workspace and the named paths, and no more", async () => {
  const write = (user: string, path: string) =>
    as(user).call('mcp_disk__write_file', { path, content: user });
  const read = (user: string, path: string) => as(user).call('mcp_disk__read_text_file', { path });
  await Promise.all(['ada', 'bo'].map((user) => write(user, 'note.txt')));
  for (const user of ['ada', 'bo']) {
    expect((await as(user).call('read_file', { path: 'note.txt' })).for_llm).toContain(user);
  }
  expect((await write('ada', inFolder('shared/board'))).is_error).toBe(false);
  expect(said(await read('bo', inFolder('shared/board')))).toContain('ada');
  expect(said(await read('bo', inFolder('reference/table')))).toContain('text');

  const adasNote = join(await workspaceRootOf('ada'), 'note.txt');
  const refused = [
    ...[adasNote, inFolder('secret'), `/proc/${process.pid}/environ`].map((path) =>
      read('bo', path),
    ),
    ...[adasNote, inFolder('reference/table'), join(dirname(FILESYSTEM), 'planted')].map((path) =>
      write('bo', path),
    ),
  ];
  expect((await Promise.all(refused)).map(({ is_error }) => is_error)).toEqual(Array(6).fill(true));
  expect(readFileSync(adasNote, 'utf8')).toBe('ada');
});

it("keeps server-memory's graph for each user, until they are erased", async () => {
  const graphOf = async (user: string) =>
    (await as(user).call('mcp_memory__read_graph')).structured.entities.map(({ name }) => name);
  const remember = (name: string) =>
    as(name).call('mcp_memory__create_entities', {
      entities: [{ name, entityType: 'person', observations: [] }],
    });
  await Promise.all(['cy', 'di'].map(remember));
  expect([await graphOf('cy'), await graphOf('di')]).toEqual([['cy'], ['di']]);
  await plane.http('POST', `${ADMIN}/erasures`, { body: { user_id: 'cy' } });
  expect([await graphOf('cy'), await graphOf('di')]).toEqual([[], ['di']]);
  expect(existsSync(join(dirname(MEMORY), 'memory.jsonl'))).toBe(false);
});

it('shows a server its own program, but nothing beside it unless the master says so', async () => {
  expect(await run('probe', reading(inFolder('package/package.json')), 'ada')).toContain(
    'probe-server',
  );
  for (const name of ['secret', 'package/.env']) {
    expect(await run('probe', reading(inFolder(name)), 'ada')).toMatch(/^E(ACCES|NOENT)$/);
  }
  expect(await run('free', reading(inFolder('secret')), 'ada')).toBe('text');
  for (const sandbox of [false, { write_paths: ['/srv'] }]) {
    const options = { key: plane.keys.acme!.admin_key, body: { sandbox } };
    expect(
      (await plane.http('PATCH', `${ADMIN}/mcp-servers/probe`, options)).body.error.message,
    ).toContain('master key');
  }
});

it('lets a server reach a private address only where the tenant may', async () => {
  const code = `fetch('${registry.origin}/hello').then((reply) => reply.text())`;
  expect(await run('probe', code, 'ada')).toBe('failed');
  expect(await run('probe', code, 'ada', 'other')).toBe('hello');
});

it('installs an npx server once, and runs nothing that an agent has planted', async () => {
  const root = await workspaceRootOf('eve');
  mkdirSync(join(root, 'node_modules/.bin'), { recursive: true });
  for (const name of ['node', 'probe-server']) {
    writeFileSync(join(root, 'node_modules/.bin', name), '#!/bin/sh\nexit 9', { mode: 0o755 });
  }
  expect(await run('packaged', 'process.cwd() + process.argv[2]', 'eve')).toBe(`${root}two words`);
  expect(await run('packaged', `require('fs').appendFileSync(__filename, '')`, 'fay')).toMatch(
    /^E(ACCES|ROFS)$/,
  );
  expect(await run('packaged', reading(inFolder('npmrc')), 'fay')).toMatch(/^E(ACCES|NOENT)$/);
  expect(downloadCount).toBe(1);
});

it("hides an agent's code and settings from a server that is starting, and not from its calls", async () => {
  const planted = { '.env': 'API=elsewhere', 'plug-in.js': 'globalThis.isPlanted = true' };
  for (const [path, content] of Object.entries(planted))
    await as('gus').call('write_file', { path, content });
  expect(await run('probe', '[settings, !!globalThis.isPlanted]', 'gus')).toBe('false,false');
  expect(await run('probe', reading('.env'), 'gus')).toBe('API=elsewhere');
});

it.each(['HOME', 'TMPDIR'])('ends a server that fills its %s', async (place) => {
  const code = `new Promise(() => setInterval(() => require('fs').appendFileSync(process.env.${place} + '/hoard', Buffer.alloc(1e6)), 100))`;
  const { error } = await as(place, 'other').call('mcp_probe__run', { code });
  expect(error.message).toContain('quotas.workspace_disk_mb');
});
