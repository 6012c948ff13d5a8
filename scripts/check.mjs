// Every check that needs no server. `npm run check -- lint types` runs only those named.
import { findStaleGeneratedFiles } from './checks/generated-files.mjs';
import { findProjectCycles } from './checks/project-cycles.mjs';
import { findBreakingChanges } from './checks/proto-compatibility.mjs';
import { findForeignSchemas } from './checks/schema-ownership.mjs';
import { listProjects } from './projects/projects.mjs';
import { run } from './setup/run.mjs';

/** A check resolves to its complaints. */
const program =
  (file, ...args) =>
  async () =>
    (await run(`node_modules/${file}`, args)) === 0 ? [] : ['See above.'];

const CHECKS = {
  format: program('.bin/oxfmt', '--check'),
  lint: program('.bin/oxlint', '--type-aware'),
  types: program('typescript-native/bin/tsc', '-p', 'tsconfig.json', '--noEmit'),
  'console-types': program('typescript-native/bin/tsc', '-p', 'apps/console'),
  imports: program('.bin/depcruise', '--output-type=err-long', ...listProjects()),
  cycles: findProjectCycles,
  unused: program('.bin/knip', '--no-progress'),
  schemas: findForeignSchemas,
  proto: program('.bin/buf', 'lint'),
  breaking: findBreakingChanges,
  generated: findStaleGeneratedFiles,
};

async function complaintsOf(name) {
  if (!Object.hasOwn(CHECKS, name)) return [`The checks are: ${Object.keys(CHECKS).join(', ')}`];
  try {
    return await CHECKS[name]();
  } catch (error) {
    return [error.message];
  }
}

const named = process.argv.slice(2);
const failed = [];
for (const name of named.length > 0 ? named : Object.keys(CHECKS)) {
  console.log(`== ${name}`);
  const complaints = await complaintsOf(name);
  for (const complaint of complaints) console.log(complaint);
  if (complaints.length > 0) failed.push(name);
}
console.log(failed.length > 0 ? `Failed: ${failed.join(', ')}` : 'All checks passed.');
process.exitCode = failed.length > 0 ? 1 : 0;
