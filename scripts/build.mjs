// Compiles into dist/, then runs each project's own build.mjs. Given a project, such as libs/bus,
// it builds only that one and what it imports.
import fs from 'node:fs';
import path from 'node:path';
import { filesUnder, listProjects } from './projects/projects.mjs';
import { digestSources, STAMP_FILE } from './setup/build-stamp.mjs';
import { runNode } from './setup/run.mjs';

const COMPILER = 'node_modules/typescript-native/bin/tsc';
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

/** dist/ is never emptied, since a running product loads from it lazily. */
function removeOrphans() {
  for (const file of filesUnder('dist')) {
    const [, stem] = /^dist\/(.*)\.d\.ts$/.exec(file) ?? [];
    if (stem === undefined || fs.existsSync(`${stem}.ts`)) continue;
    for (const ending of ['.js', '.js.map', '.d.ts']) {
      fs.rmSync(`dist/${stem}${ending}`, { force: true });
    }
  }
}

async function finish(projects) {
  for (const bin of Object.values(readJson('package.json').bin)) {
    if (fs.existsSync(bin)) fs.chmodSync(bin, 0o755);
  }
  for (const project of projects) {
    if (fs.existsSync(`${project}/build.mjs`)) await runNode(`${project}/build.mjs`);
  }
}

async function buildAll() {
  const digest = digestSources();
  fs.rmSync(STAMP_FILE, { force: true });
  await runNode(COMPILER, ['-p', 'tsconfig.json']);
  removeOrphans();
  await finish(listProjects().reverse());
  fs.writeFileSync(STAMP_FILE, digest);
}

async function buildOne(project) {
  if (!listProjects().includes(project)) throw new Error(`There is no project ${project}.`);
  fs.rmSync(STAMP_FILE, { force: true });
  if (!readJson('tsconfig.json').exclude.includes(project)) {
    const config = `.nx/tsconfig.${project.replace('/', '-')}.json`;
    const narrowed = { extends: '../tsconfig.json', include: [`../${project}/src`] };
    fs.mkdirSync(path.dirname(config), { recursive: true });
    fs.writeFileSync(config, JSON.stringify(narrowed));
    await runNode(COMPILER, ['-p', config]);
  }
  await finish([project]);
}

const [argument] = process.argv.slice(2);
try {
  if (argument === undefined) await buildAll();
  else if (argument !== '--if-possible') await buildOne(argument);
  else if (fs.existsSync(COMPILER)) await buildAll();
  else console.error('Not building: the development dependencies are not installed.');
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
