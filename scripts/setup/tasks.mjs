import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { needsBuild } from './build-stamp.mjs';
import { install, needsInstall } from './dependencies.mjs';
import { serversFor } from './requirements.mjs';
import { run, runNode } from './run.mjs';
import { inTurn } from './turn.mjs';

const CLI = 'dist/apps/cli/src/main.js';
const JEST = [
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  'node_modules/jest/bin/jest.js',
];
const PARENT_POLL_INTERVAL_MS = 200;

async function setUp({ forDevelopment, withBuild }) {
  const mustBuild = () => withBuild && needsBuild();
  const mustInstall = () => needsInstall({ forDevelopment: forDevelopment || mustBuild() });
  if (!mustInstall() && !mustBuild()) return;
  await inTurn(async () => {
    if (mustInstall()) await install();
    if (!mustBuild()) return;
    console.error('Building');
    await runNode('scripts/build.mjs', [], { stdio: ['ignore', 2, 2] });
  });
}

/** npm passes signals on, but one that kills it outright would leave us running unseen. */
function stopWhenNpmDies() {
  if (!process.env.npm_lifecycle_event) return;
  const npm = process.ppid;
  const timer = setInterval(() => {
    if (process.ppid === npm) return;
    clearInterval(timer);
    process.kill(process.pid, 'SIGTERM');
  }, PARENT_POLL_INTERVAL_MS).unref();
}

async function start(args) {
  await setUp({ forDevelopment: false, withBuild: true });
  // In this process, so that signals and kill -9 reach the product itself.
  process.argv = [process.execPath, path.resolve(CLI), 'up', '--sample', ...args];
  await import(pathToFileURL(CLI).href);
}

async function test(args, env) {
  await setUp({ forDevelopment: true, withBuild: true });
  const { ensurePrograms } = await import('#local-servers');
  await ensurePrograms(serversFor('test', args), { say: console.error });
  const options = { env: { ...process.env, ...env } };
  process.exitCode = await run(process.execPath, [...JEST, ...args], options);
}

const script =
  (file, { withBuild = false } = {}) =>
  async (args) => {
    await setUp({ forDevelopment: true, withBuild });
    process.exitCode = await run(process.execPath, [file, ...args]);
  };

/** The fault run is a system test at a larger size, so its flags travel by environment. */
function chaos(args) {
  const env = { TOOLPLANE_TESTS: 'system', TOOLPLANE_CHAOS: JSON.stringify(args) };
  return test(['test/chaos'], env);
}

const TASKS = {
  start,
  test,
  'test:system': (args) => test(args, { TOOLPLANE_TESTS: 'system' }),
  fuzz: script('scripts/fuzz.mjs'),
  chaos,
  build: script('scripts/build.mjs'),
  generate: script('scripts/generate.mjs'),
  // Tests and benchmarks are linted against the built declarations.
  check: script('scripts/check.mjs', { withBuild: true }),
  nx: script('scripts/nx.mjs', { withBuild: true }),
  bench: script('test/bench/run.mjs', { withBuild: true }),
};

export async function runTask(task, args) {
  if (!Object.hasOwn(TASKS, task)) throw new Error(`Name one of: ${Object.keys(TASKS).join(', ')}`);
  stopWhenNpmDies();
  await TASKS[task](args);
}
