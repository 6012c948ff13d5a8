// Runs every scripts/generate-*.mjs. The build needs the contracts, and the others need the build.
import fs from 'node:fs';
import { runNode } from './setup/run.mjs';

const CONTRACTS = 'generate-contracts.mjs';
const others = fs
  .readdirSync('scripts')
  .filter((name) => /^generate-.*\.mjs$/.test(name) && name !== CONTRACTS);

for (const name of [CONTRACTS, 'build.mjs', ...others.sort()]) await runNode(`scripts/${name}`);
