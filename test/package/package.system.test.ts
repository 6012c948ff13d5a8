import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { connect } from '#client';
import { PACKAGE_ROOT } from '#contracts';
import { eventually, startProgram } from '#testing';

const INSTALL_MS_MAX = 600_000;
const NODE_24 = path.join(
  process.env.TOOLPLANE_CONFORMANCE_DIR ?? '/opt/toolplane-conformance',
  'node/bin/node',
);
const SERVER = path.join(
  PACKAGE_ROOT,
  'node_modules/@modelcontextprotocol/server-everything/dist/index.js',
);
const UP = ['node_modules/.bin/toolplane', 'up', '--http-port', '0', '--nats-port', '0'];
const COMPILER = path.join(PACKAGE_ROOT, 'node_modules/typescript-native/bin/tsc');

const CALLER = `
import { readFileSync } from 'node:fs';
import { type CallResult, connect } from 'toolplane/client';

const { http_url, tenants } = JSON.parse(readFileSync('.toolplane/connection.json', 'utf8'));
const plane = await connect({ url: http_url, key: tenants.default.api_key });
const call = { tool: 'exec', args: { command: 'expr 6 "*" 7' } };
const result: CallResult = await plane.call(call, { agent_id: 'default' });
// @ts-expect-error This is an error only if the types were found.
void result.no_such_field;
const page = await (await fetch(http_url)).text();
console.log(JSON.stringify({ answer: result.for_llm.trim(), page }));
`;

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-package-'));
afterAll(() => run(os.tmpdir(), 'rm', '-rf', root));

async function run(cwd: string, program: string, ...words: string[]) {
  const done = promisify(execFile)(program, words, { cwd, maxBuffer: 2 ** 24 });
  const explain = ({ message, stdout }) => Promise.reject(new Error(`${message}\n${stdout}`));
  return (await done.catch(explain)).stdout;
}

async function tarball() {
  const packing = ['pack', '--json', '--ignore-scripts', '--pack-destination', root];
  const [{ filename }] = JSON.parse(await run(PACKAGE_ROOT, 'npm', ...packing));
  return path.join(root, filename);
}

/** The last commit, in a repository of its own, since the checkout may be shallow. */
async function git() {
  await run(PACKAGE_ROOT, 'git', 'archive', '--prefix=tree/', `--output=${root}/tree.tar`, 'HEAD');
  await run(root, 'tar', '-xf', 'tree.tar');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const words of [['init'], ['add', '.'], ['commit', '--message', 'All']]) {
    await run(path.join(root, 'tree'), 'git', ...author, ...words);
  }
  return `git+${pathToFileURL(path.join(root, 'tree')).href}`;
}

// From git, npm installs the development packages and builds, which takes minutes.
const source = process.env.TOOLPLANE_INSTALL_FROM === 'git' ? git : tarball;
const project = path.join(root, 'project');

beforeAll(async () => {
  fs.mkdirSync(project);
  fs.writeFileSync(path.join(project, 'package.json'), '{ "type": "module" }');
  await run(
    project,
    'npm',
    'install',
    '--no-audit',
    '--no-fund',
    '--prefer-offline',
    await source(),
  );
}, INSTALL_MS_MAX);

it('holds no tests, no TypeScript source and no compiled launcher', () => {
  const files = fs.readdirSync(path.join(project, 'node_modules/toolplane'), {
    recursive: true,
    encoding: 'utf8',
  });
  const isStray = (file) => /\.test\.|\/testing\/|^dist\/bin\/|(?<!\.d)\.tsx?$/.test(file);
  expect(files.filter((file) => !file.startsWith('node_modules/')).filter(isStray)).toEqual([]);
  expect(files).toContain('LICENSE');
});

it('runs on Node 24, and takes a call from a program compiled against its types', async () => {
  expect(await run(root, NODE_24, '--version')).toMatch(/^v24\./);
  fs.writeFileSync(path.join(project, 'caller.ts'), CALLER);
  const types = ['--types', 'node', '--typeRoots', path.join(PACKAGE_ROOT, 'node_modules/@types')];
  await run(project, NODE_24, COMPILER, '--strict', '--module', 'nodenext', ...types, 'caller.ts');

  const up = await startProgram([NODE_24, ...UP], 'Try this', { cwd: project });
  try {
    const { answer, page } = JSON.parse(await run(project, NODE_24, 'caller.js'));
    expect([answer, page]).toEqual(['42', expect.stringMatching(/<script .*src="\/assets\//)]);
  } finally {
    expect(await up.stop('SIGINT')).toBe(0);
  }
});

it("lets commands and MCP servers start conda's Node.js, which has its own libraries", async () => {
  const everything = { transport: 'stdio', command: NODE_24, args: [SERVER, 'stdio'] };
  const mcp_servers = { everything: { ...everything, agent_grants: { coder: {} } } };
  const config = { tenants: { acme: { agents: { coder: {} }, mcp_servers } } };
  fs.writeFileSync(path.join(project, 'conda.json'), JSON.stringify(config));
  const flags = ['--data', 'conda', '--config', 'conda.json'];
  const up = await startProgram([NODE_24, ...UP, ...flags], 'Try this', { cwd: project });
  try {
    const connection = fs.readFileSync(path.join(project, 'conda/connection.json'), 'utf8');
    const { http_url, tenants } = JSON.parse(connection);
    const plane = await connect({ url: http_url, key: tenants.acme.api_key });
    const call = async (tool, args) =>
      (await plane.call({ tool, args }, { agent_id: 'coder' })).for_llm;
    expect(await call('exec', { command: `${NODE_24} -p '6 * 7'` })).toBe('42\n');
    await eventually(async () =>
      expect(await call('mcp_everything__echo', { message: 'hello' })).toContain('Echo: hello'),
    );
  } finally {
    expect(await up.stop('SIGINT')).toBe(0);
  }
});
