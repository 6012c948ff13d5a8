// Infers Nx's projects, targets and edges from folders and imports, so that none needs a file.
import fs from 'node:fs';
import path from 'node:path';
import { CHECKS } from '../checks/checks.mjs';
import { filesUnder, foldersIn, listProjects, projectOf } from './projects.mjs';

const IMPORT = /\b(?:from|import)\s*\(?\s*'((?:#|\.\.\/)[\w./-]+)'/g;
const EVERYTHING = ['**/*'];
const CONTRACTS = ['proto/**/*', 'scripts/generate-contracts.mjs', 'scripts/contracts/*'];

/** Projects that one starts or serves, without importing them. */
const RUNS = {
  'services/tool-gateway': ['apps/console'],
  'test/bench': ['apps/cli'],
  'test/clients': ['clients/python', 'examples'],
  'test/support': ['apps/cli'],
};

/** Files outside a project that it reads, or is generated from. */
const READS = {
  'clients/python': ['proto/**/*', 'scripts/generate-python-types.mjs', 'scripts/contracts/*'],
  'clients/typescript': CONTRACTS,
  'libs/contracts': CONTRACTS,
  scripts: ['*', '.*'],
  'test/deploy': ['deploy/**/*', 'docs/*.md', 'Dockerfile', '.dockerignore', 'docker-compose.yml'],
  // The manual names files all over the repository.
  'test/docs': EVERYTHING,
  'test/exec': ['docs/sandboxes.md'],
  'test/kubernetes': ['deploy/**/*', 'docs/kubernetes.md', 'Dockerfile', '.dockerignore'],
  'test/limits': ['docs/*.md'],
  'test/observability': ['deploy/observability/**/*', 'docs/observability.md'],
  'test/package': EVERYTHING,
  'test/upgrade': ['scripts/releases.json'],
};

/** `test` comes last, since it has only the files that none of its folders has. */
const listFolders = () =>
  [...listProjects(), 'clients/python', 'examples', 'scripts', ...foldersIn('test'), 'test'].filter(
    fs.existsSync,
  );

const ownerOf = (file, folders) => folders.find((folder) => `${file}/`.startsWith(`${folder}/`));

const codeOf = (folder, folders) =>
  filesUnder(folder).filter(
    (file) => /\.(tsx?|mjs)$/.test(file) && ownerOf(file, folders) === folder,
  );

/** A library and a service may share a folder name, which the layer then tells apart. */
function nameOf(folder) {
  const name = path.basename(folder);
  const namesakes = listProjects().filter((other) => path.basename(other) === name);
  return /^(test|clients)\//.test(folder) || namesakes.length > 1 ? folder.replace('/', '-') : name;
}

const inputsOf = (globs) => globs.map((glob) => `{workspaceRoot}/${glob}`);

function describe(folder, folders) {
  const [layer] = folder.split('/');
  const code = codeOf(folder, folders);
  const tests = folder === 'test' ? "'./test/[^/]+$'" : `./${folder}/`;
  const targets = {
    lint: { command: `oxlint --type-aware ${folder === 'test' ? code.join(' ') : folder}` },
    test: { command: `npm test -- --passWithNoTests ${tests}` },
  };
  if (listProjects().includes(folder)) {
    // Projects share dist/, so they build one at a time.
    targets.build = { command: `node scripts/build.mjs ${folder}`, parallelism: false };
  }
  if (code.some((file) => file.endsWith('.system.test.ts'))) {
    targets['test-system'] = { command: `npm run test:system -- ${tests}`, parallelism: false };
  }
  return {
    name: nameOf(folder),
    projectType: ['libs', 'clients'].includes(layer) ? 'library' : 'application',
    tags: [`layer:${layer}`],
    namedInputs: { outside: inputsOf(READS[folder] ?? []) },
    targets,
  };
}

/** One process for the whole repository is quicker than one for each project. */
function describeRepository() {
  const target = (command, parallelism = true) => ({ command, parallelism, inputs: ['default'] });
  const checks = Object.keys(CHECKS).map((name) => [
    `check-${name}`,
    // Generating rewrites the files that the other checks read.
    target(`node scripts/run-check.mjs ${name}`, name !== 'generated'),
  ]);
  return {
    name: 'toolplane',
    namedInputs: { outside: inputsOf(EVERYTHING) },
    targets: {
      ...Object.fromEntries(checks),
      'test-all': target('npm test --'),
      'test-system-all': target('npm run test:system --'),
    },
  };
}

function pathOf(specifier, importer) {
  if (specifier === '#testing') return 'test/support';
  if (specifier.startsWith('#')) return projectOf(specifier.slice(1));
  return path.join(path.dirname(importer), specifier).replace(/^dist\//, '');
}

function neededBy(folder, folders) {
  const imported = codeOf(folder, folders).flatMap((file) =>
    [...fs.readFileSync(file, 'utf8').matchAll(IMPORT)].map(([, name]) => pathOf(name, file)),
  );
  const owners = [...imported, ...(RUNS[folder] ?? [])].map((file) => ownerOf(file, folders));
  // The scripts that projects build with are inputs of all, in nx.json.
  return [...new Set(owners)].filter((owner) => owner && owner !== folder && owner !== 'scripts');
}

export const name = 'toolplane-projects';

// Nx takes the deletion of any file that this pattern matches to affect every project.
export const createNodes = [
  'nx.json',
  ([file]) => {
    const folders = listFolders();
    const projects = Object.fromEntries(folders.map((one) => [one, describe(one, folders)]));
    return [[file, { projects: { ...projects, '.': describeRepository() } }]];
  },
];

export function createDependencies() {
  const folders = listFolders();
  return folders.flatMap((folder) =>
    neededBy(folder, folders).map((other) => ({
      source: nameOf(folder),
      target: nameOf(other),
      type: 'implicit',
    })),
  );
}
