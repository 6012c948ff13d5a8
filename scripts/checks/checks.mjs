// Every check that needs no server. Each is an Nx target, and resolves to its complaints.
import { listProjects } from '../projects/projects.mjs';
import { run } from '../setup/run.mjs';

const program =
  (file, ...args) =>
  async () =>
    (await run(`node_modules/${file}`, args)) === 0 ? [] : ['See above.'];

/** Each loads only what it needs. */
export const CHECKS = {
  lint: program('.bin/oxlint', '--type-aware'),
  imports: program('.bin/depcruise', '--output-type=err-long', ...listProjects()),
  unused: program('.bin/knip', '--no-progress'),
  types: program('typescript-native/bin/tsc', '-p', 'tsconfig.json', '--noEmit'),
  'console-types': program('typescript-native/bin/tsc', '-p', 'apps/console'),
  'client-types': program('typescript-native/bin/tsc', '-p', 'clients/typescript', '--noEmit'),
  format: program('.bin/oxfmt', '--check'),
  cycles: async () => (await import('./project-cycles.mjs')).findProjectCycles(),
  schemas: async () => (await import('./schema-ownership.mjs')).findForeignSchemas(),
  names: async () => (await import('./file-names.mjs')).findUnlistedSuffixes(),
  proto: program('.bin/buf', 'lint'),
  breaking: async () => (await import('./proto-compatibility.mjs')).findBreakingChanges(),
  generated: async () => (await import('./generated-files.mjs')).findStaleGeneratedFiles(),
};
