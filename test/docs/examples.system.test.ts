import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { transformSync } from '@swc/core';
import { PACKAGE_ROOT } from '#contracts';
import { CLI, eventually, PYTHON } from '#testing';
import { type Block, blocksIn, PAGES } from './pages.ts';

const HERE = path.join(PACKAGE_ROOT, 'test/docs');
const USUAL_URL = 'http://127.0.0.1:8080';
const EXAMPLE_MS_MAX = 100_000;

/** A reader's project, with Toolplane installed and running in it. */
const project = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-docs-'));
const bin = path.join(project, 'node_modules/.bin');
let connection: any;
let stop: () => Promise<unknown>;

beforeAll(async () => {
  fs.mkdirSync(bin, { recursive: true });
  fs.writeFileSync(path.join(project, 'package.json'), '{}');
  fs.symlinkSync(PACKAGE_ROOT, path.join(project, 'node_modules/toolplane'));
  fs.symlinkSync(CLI, path.join(bin, 'toolplane'));
  const flags = ['--config', `${HERE}/toolplane.yaml`, '--http-port', '0', '--nats-port', '0'];
  const child = spawn(process.execPath, [CLI, 'up', ...flags], { cwd: project, stdio: 'ignore' });
  const exited = once(child, 'exit');
  stop = () => (child.kill('SIGTERM'), exited);
  const file = path.join(project, '.toolplane/connection.json');
  connection = await eventually(() => JSON.parse(fs.readFileSync(file, 'utf8')));
});
afterAll(async () => {
  await stop?.();
  fs.rmSync(project, { recursive: true, force: true, maxRetries: 5 });
});

const preludeOf = (page: string, extension: string) =>
  [`${HERE}/preludes/${path.basename(page, '.md')}.${extension}`].filter((it) => fs.existsSync(it));

/** The variables are not exported, so the command line finds the plane as a reader's does. */
const inShell = (page: string, code: string) => [
  'bash',
  '-euxo',
  'pipefail',
  '-c',
  [
    `TOOLPLANE_URL=${connection.http_url} TOOLPLANE_KEY=${connection.master_key}`,
    `URL=$TOOLPLANE_URL KEY=${connection.tenants.default.api_key}`,
    'curl() { command curl --silent --show-error --fail-with-body --noproxy 127.0.0.1 "$@"; }',
    ...preludeOf(page, 'sh').map((file) => `source '${file}'`),
    code.replace(/^(.+?) +#.*exits with (\d+).*/gm, 'if $1; then false; else test $? = $2; fi'),
  ].join('\n'),
];

const inNode = (page: string, code: string) => [
  'env',
  `TOOLPLANE_URL=${connection.http_url}`,
  `TOOLPLANE_KEY=${connection.tenants.default.api_key}`,
  process.execPath,
  ...preludeOf(page, 'mjs').flatMap((file) => ['--import', file]),
  '--input-type=module',
  '--eval',
  transformSync(code, { jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } }).code,
];

const inPython = (_page: string, code: string) => [
  'env',
  `TOOLPLANE_KEY=${connection.tenants.default.api_key}`,
  `PYTHONPATH=${PYTHON.env.PYTHONPATH}`,
  PYTHON.langchain,
  '-c',
  code,
];

const COMMAND_OF = {
  sh: inShell,
  ts: inNode,
  python: inPython,
};

/** Resolves to the output of a failure. A tool's failure counts, though its status is 200. */
function failureOf(page: string, language: string, blocks: Pick<Block, 'code'>[]) {
  const code = blocks.map((block) => block.code.replaceAll(USUAL_URL, connection.http_url));
  const [program, ...args] = COMMAND_OF[language](page, code.join('\n'));
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: project, npm_config_offline: 'true' };
  return new Promise((resolve) => {
    execFile(program, args, { cwd: project, env, timeout: EXAMPLE_MS_MAX }, (error, out, err) =>
      resolve(error || out.includes('"is_error":true') ? `${out}\n${err}` : undefined),
    ).stdin!.end();
  });
}

const runs = PAGES.flatMap(({ file, blocks }) =>
  Object.keys(COMMAND_OF).map((language) => ({
    file,
    language,
    blocks: blocks.filter((block) => block.mark === 'run' && block.language === language),
  })),
).filter(({ blocks }) => blocks.length > 0);

it.each(runs)('runs the $language examples of $file', async ({ file, language, blocks }) => {
  expect(await failureOf(file, language, blocks)).toBeUndefined();
});

it.each([
  'false\ntrue',
  'true # exits with 1',
  'curl "$URL/v1/admin/absent"',
  `curl "$URL/v1/tools/call" -H "Authorization: Bearer $KEY" -d '{"tool": "read_file",
    "args": {"path": "absent"}, "context": {"agent_id": "default"}}'`,
])('would fail on %j', async (code) => {
  expect(await failureOf('new.md', 'sh', [{ code }])).toBeDefined();
});

it.each(blocksIn('python'))('$place is valid Python', ({ code }) => {
  const check = ['-c', 'import ast, sys; ast.parse(sys.stdin.read())'];
  expect(spawnSync(PYTHON.langchain, check, { input: code, encoding: 'utf8' }).stderr).toBe('');
});
