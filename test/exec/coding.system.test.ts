import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import Docker from 'dockerode';
import { parse } from 'yaml';
import { Bus } from '#bus';
import { pause } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { containerSpaceOf } from '#file-tools';
import { workspaceOf } from '#tool-kit';
import { PACKAGE_ROOT } from '#contracts';
import { secureCliExecService } from '#services/secure-cli-exec';
import {
  eventually,
  type GitServer,
  namedSleep,
  type Plane,
  startDockerEngine,
  startGitServer,
  startPlane,
  type TestEngine,
} from '#testing';
import { startRegistry } from './package-registry.ts';

const BACKENDS = ['landlock', 'docker'];
const NODE_FOLDER = dirname(process.execPath);
const PROGRAMS = [
  '/usr/bin/git',
  '/usr/lib/git-core',
  // For Vite's native parts.
  realpathSync(execFileSync('cc', ['-print-file-name=librt.so.1'], { encoding: 'utf8' }).trim()),
  join(NODE_FOLDER, 'npm'),
  join(NODE_FOLDER, '../lib/node_modules/npm'),
];

/** It keeps its port until the other tenant's has it too. */
const PORT_TEST = `
require('node:test')('serves its owner', async () => {
  const { owner } = await import('./src/owner.mjs');
  const server = require('http').createServer((_, response) => response.end(owner));
  await require('events').once(server.listen(38920), 'listening');
  require('fs').writeFileSync('../listening', '');
  while (!require('fs').existsSync('../go')) await require('timers/promises').setTimeout(20);
  const page = await (await fetch('http://localhost:38920')).text();
  server.close().closeAllConnections();
  require('assert').equal(page, process.env.OWNER);
});
`;

const HOLDER = {
  name: 'hold',
  description: 'Runs with a secret until it is told to end',
  parameters: {},
  command: 'touch held; until [ -e seen ]; do sleep 0.1; done; echo ${#HELD}',
  env: { HELD: randomUUID() },
};

let engine: TestEngine;
let plane: Plane;
let git: GitServer;
let registry: Awaited<ReturnType<typeof startRegistry>>;

function documentedCoder() {
  const page = readFileSync(join(PACKAGE_ROOT, 'docs/sandboxes.md'), 'utf8');
  return parse(/## A coding agent[^]*?```yaml\n([^]*?)```/.exec(page)![1]!).tenants.acme.agents
    .coder;
}

beforeAll(async () => {
  [engine, git] = await Promise.all([startDockerEngine(PROGRAMS), startGitServer()]);
  registry = await startRegistry(['vite'], git.url);
  git.commit('app', {
    '.gitignore': 'node_modules\n',
    '.npmrc': `registry=${registry.url}\naudit=false\nfund=false\nupdate-notifier=false\n`,
    'package.json': JSON.stringify({
      dependencies: { adder: '1', vite: '*' },
      scripts: { test: 'add && node --test', dev: 'vite' },
    }),
    'index.html': '<script type="module" src="/src/owner.mjs"></script>\n',
    'src/owner.mjs': "export const owner = 'nobody';\n",
    'owner.test.js': PORT_TEST,
  });
  const documented = documentedCoder();
  const allowed_domains = [new URL(registry.url).host];
  const coder = {
    ...documented,
    tools: { ...documented.tools, also_allow: [HOLDER.name] },
    sandbox: { ...documented.sandbox, allowed_domains },
  };
  const docker = { backend: 'docker', image: engine.image };
  const agents = {
    landlock: coder,
    docker: { ...coder, sandbox: { ...coder.sandbox, ...docker } },
    offline: { sandbox: { ...docker, scope: 'session' } },
    hasty: { sandbox: { ...docker, timeout_sec: 1 }, settings: { exec: { timeout_seconds: 900 } } },
    reader: { sandbox: { ...docker, workspace_access: 'ro' } },
    stranger: { sandbox: { ...docker, user: '4242' } },
  };
  const teams = { pair: { lead: 'landlock', members: ['offline'] } };
  plane = await startPlane({
    config: {
      network: { allow_private: ['127.0.0.1'] },
      tenants: { acme: { agents, teams, custom_tools: [HOLDER] }, beta: { agents } },
    },
    services: [secureCliExecService],
    env: { TOOLPLANE_DOCKER_SOCKET: engine.socketPath },
  });
});
afterAll(async () => {
  await plane?.stop();
  git?.stop();
  registry?.stop();
  await engine?.stop();
});

const exec = (agent: string, command: string, context = {}) =>
  plane.as('acme', agent, context).call('exec', { command });

/** One tenant's agent, whose calls must all succeed. */
function coderOf(tenant: string, backend: string) {
  async function call(tool: string, args: object) {
    const result = await plane.as(tenant, backend, { user_id: 'coder' }).call(tool, args);
    if (result.is_error) throw new Error(`${JSON.stringify(args)}\n${result.for_llm}`);
    return result;
  }
  const run = async (command: string) =>
    (await call('exec', { command: `cd app && ${command}` })).for_llm;
  const page = () =>
    run(
      `node -e "fetch('http://localhost:5173/src/owner.mjs').then((r) => r.text()).then(console.log)"`,
    );
  const server = { process_id: '', seen: '' };
  async function serverSays(pattern: RegExp) {
    while (!pattern.test(server.seen)) {
      const news = await call('process', {
        action: 'output',
        process_id: server.process_id,
        wait_ms: 5_000,
      });
      server.seen += news.for_llm;
      if (!news.structured.running) throw new Error(server.seen);
    }
  }
  return { tenant, call, run, page, server, serverSays };
}

it.each(BACKENDS)(
  'lets two tenants do the same coding work on the same ports in %s',
  async (backend) => {
    const coders = ['acme', 'beta'].map((tenant) => coderOf(tenant, backend));
    const both = (step: (coder: (typeof coders)[number]) => Promise<unknown>) =>
      Promise.all(coders.map(step));

    await both(async ({ tenant, call, run }) => {
      await call('exec', { command: `git clone ${registry.url}/app.git` });
      await run('npm install');
      expect((await call('glob', { pattern: '**/*.mjs' })).for_llm).toBe('app/src/owner.mjs');
      expect((await call('grep', { pattern: 'nobody', path: 'app' })).for_llm).toMatch(
        /^app.src.owner.mjs:1:.*$/,
      );
      const change = `-export const owner = 'nobody';\n+export const owner = '${tenant}';`;
      await call('apply_patch', {
        patch: `--- a/app/src/owner.mjs\n+++ b/app/src/owner.mjs\n@@ -1 +1 @@\n${change}\n`,
      });
    });

    const tests = both(({ tenant, run }) => run(`OWNER=${tenant} npm test`));
    await Promise.race([
      tests,
      both(({ run }) => run('until [ -e ../listening ]; do sleep 0.1; done')),
    ]);
    await both(({ run }) => run('touch ../go'));
    for (const report of await tests) expect(report).toMatch(/sum 5[^]*pass 1[^]*fail 0/);

    await both(async ({ call, server, serverSays }) => {
      const started = await call('exec', {
        command: 'npm run dev',
        working_dir: 'app',
        background: true,
      });
      server.process_id = started.structured.process_id;
      await serverSays(/localhost:5173/);
    });
    await both(async ({ tenant, call, page, serverSays }) => {
      expect(await page()).toContain(tenant);
      await call('edit', {
        path: 'app/src/owner.mjs',
        old_string: tenant,
        new_string: `${tenant} again`,
      });
      await serverSays(/page reload.*owner.mjs/);
      expect(await page()).toContain(`${tenant} again`);
    });

    await both(async ({ call, run, page, server: { process_id } }) => {
      expect(await run('git commit -qam Own && git log -1 --format=%an')).toBe(`${backend}\n`);
      await call('process', { action: 'stop', process_id });
      await expect(page()).rejects.toThrow('ECONNREFUSED');
    });
  },
  300_000,
);

it.each(BACKENDS)("shows no other command a custom tool's env in %s", async (backend) => {
  const { call } = plane.as('acme', backend, { user_id: 'holder' });
  await call('write_file', {
    path: 'look',
    content: `until [ -e held ]; do sleep 0.1; done
      cat /proc/[0-9]*/environ 2>/dev/null | tr '\\0' '\\n' | grep -c ^HELD=; touch seen`,
  });
  const results = await Promise.all([call('hold', {}), call('exec', { command: 'sh look' })]);
  expect(results.map(({ for_llm }) => for_llm)).toEqual(['36\n', '0\n']);
});

describe('in a container', () => {
  it('names network_enabled, and keeps to timeout_sec', async () => {
    expect((await exec('offline', `git clone ${git.url}/app.git`)).for_llm).toContain(
      'network_enabled',
    );
    expect((await exec('hasty', 'sleep 300')).error.code).toBe('timeout');
  });

  it('shares by sandbox_key, or else by session', async () => {
    const count = async (context: object) =>
      (await exec('offline', 'echo >> /tmp/n; wc -l < /tmp/n', context)).for_llm.trim();
    expect(await count({ session_key: 'a', sandbox_key: 'k' })).toBe('1');
    expect(await count({ session_key: 'b', sandbox_key: 'k' })).toBe('2');
    expect(await count({ session_key: 'b' })).toBe('1');
  });

  it('serves the file tools, with names as data', async () => {
    const { call } = plane.as('acme', 'offline');
    const path = `-rf/$(touch pwned) 'a" *;.txt`;
    const content = `${'line of text\n'.repeat(50_000)}end\n`;
    expect(await call('write_file', { path, content })).toMatchObject({ is_error: false });
    await exec('offline', 'chmod 750 ./-rf/*');
    await call('edit', { path: `/workspace/${path}`, old_string: 'end', new_string: 'édité' });
    await call('write_file', { path, content: 'more\n', append: true });
    await call('write_file', { path: 'team/plan', content: 'shared\n' });

    expect((await call('read_file', { path, offset: 50_000 })).for_llm).toBe('édité\nmore\n');
    expect((await call('list_files', { path: '-rf' })).for_llm).toBe(
      `[FILE] ${path.slice(4)} (650013 bytes)`,
    );
    expect((await exec('offline', 'ls -A; stat -c %a ./-rf/*')).for_llm).toBe('-rf\nteam\n750\n');
    expect((await exec('landlock', 'cat team/plan')).for_llm).toBe('shared\n');
  });

  it("keeps the output of a command in another session's container", async () => {
    const as = (session_key: string) =>
      plane.as('acme', 'offline', { user_id: 'log', session_key });
    const { call } = as('editor');
    const read = async () => (await call('read_file', { path: 'x.log' })).for_llm;
    const command = '(echo 1; until [ -e go ]; do sleep 0.1; done; echo 2) >> x.log';
    const running = as('runner').call('exec', { command });
    await eventually(async () => expect(await read()).toBe('1\n'));
    await call('write_file', { path: 'x.log', content: 'mine\n', append: true });
    const edit = call('edit', { path: 'x.log', old_string: '1', new_string: 'one' });
    await pause(2_000);
    expect(await read()).toBe('1\nmine\n');
    await call('write_file', { path: 'go', content: '' });
    await Promise.all([running, edit]);
    expect(await read()).toBe('one\nmine\n2\n');
  });

  it('lets no writer that lost its lock overwrite a later change', async () => {
    const { context, call } = plane.as('acme', 'offline', { user_id: 'fenced' });
    const snapshot = await plane.gateway.get(ConfigCache).snapshot('acme');
    const workspace = workspaceOf(
      plane.env.TOOLPLANE_WORKSPACE_ROOT,
      snapshot,
      'offline',
      'fenced',
    );
    const { signal } = new AbortController();
    const caller = { tenant: 'acme', context };
    const inContainer = containerSpaceOf(plane.gateway.get(Bus), {
      caller,
      snapshot,
      workspace,
      signal,
    } as never)!;
    const upload = () =>
      fetch(`${plane.gateway.httpUrl}/v1/files/a?agent_id=offline&user_id=fenced`, {
        method: 'PUT',
        body: 'later',
        headers: { authorization: `Bearer ${plane.keys.acme!.api_key}` },
      });
    const write = () => call('write_file', { path: 'a', content: 'later' });
    for (const space of [inContainer, workspace]) {
      for (const overtake of [upload, write]) {
        const stale = space.write('a', 'stale', { fence: () => overtake().then(() => undefined) });
        await expect(stale).rejects.toThrow(/overtook/);
        expect(readFileSync(`${workspace.root}/a`, 'utf8')).toBe('later');
      }
    }
    expect(readdirSync(workspace.root).filter((name) => name !== 'team')).toEqual(['a']);
  });

  it.each(['landlock', 'offline'])(
    'takes back an append that fills the disk: %s',
    async (agent) => {
      const snapshot = await plane.gateway.get(ConfigCache).snapshot('acme');
      const { root } = workspaceOf(plane.env.TOOLPLANE_WORKSPACE_ROOT, snapshot, agent, 'full');
      const rows = Buffer.alloc(5_000_000, 'a,b,c,d,e\n');
      mkdirSync(root, { recursive: true });
      execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=5600000', 'tmpfs', root]);
      try {
        writeFileSync(`${root}/rows.csv`, rows);
        // A container's draft fits, and only the append itself does not.
        const content = 'f,g,h,i,j\n'.repeat(agent === 'offline' ? 40_000 : 70_000);
        const { call } = plane.as('acme', agent, { user_id: 'full' });
        const { for_llm } = await call('write_file', { path: 'rows.csv', content, append: true });
        expect(for_llm).toMatch(/disk is full|No space left/);
        expect(readFileSync(`${root}/rows.csv`).equals(rows)).toBe(true);
      } finally {
        execFileSync('umount', ['--lazy', root]);
      }
    },
  );

  it("patches and searches, also in the team's folder", async () => {
    const { call } = plane.as('acme', 'offline', { user_id: 'patcher' });
    await call('exec', { command: 'echo "echo one" > run; chmod 750 run; echo x > gone' });
    const patch = `*** Begin Patch
*** Update File: run
*** Move to: bin/run
-echo one
+echo patched
*** Add File: team/patched.txt
+patched
*** Delete File: gone
*** End Patch`;
    expect(await call('apply_patch', { patch })).toMatchObject({ is_error: false });
    expect((await call('grep', { pattern: 'patched' })).for_llm).toBe(
      'bin/run:1:echo patched\nteam/patched.txt:1:patched',
    );
    const command = 'stat -c %a bin/run; ls -A bin; test ! -e run -a ! -e gone';
    expect(await call('exec', { command })).toMatchObject({
      is_error: false,
      for_llm: expect.stringMatching(/^750\nrun\s*$/),
    });
  });

  it("holds the file tools to the container's user and to workspace_access", async () => {
    const write = async (agent: string) =>
      (await plane.as('acme', agent).call('write_file', { path: 'note', content: 'x' })).for_llm;
    expect(await write('stranger')).toContain('in the container: Permission denied');
    expect(await write('reader')).toContain('workspace_access');
    expect((await exec('reader', 'touch note')).for_llm).toContain('workspace_access');
  });
});

it('ends the commands in both sandboxes when their service is killed', async () => {
  await plane.services['secure-cli-exec']!.stop();
  const service = await plane.spawn('secure-cli-exec');
  const sleep = namedSleep();
  const command = `(setsid ${sleep.command} &); ${sleep.command}`;
  const running = Promise.all(BACKENDS.map((agent) => exec(agent, command)));
  await eventually(() => expect(sleep.count()).toBe(4));
  await service.kill();
  await eventually(() => expect(sleep.count()).toBe(0));
  const docker = new Docker({ socketPath: engine.socketPath, host: undefined });
  await eventually(async () => expect(await docker.listContainers({ all: true })).toEqual([]));
  for (const { error } of await running) expect(error.code).toBe('outcome_unknown');
});
