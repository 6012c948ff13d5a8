// Has Nx run the checks, side by side. `npm run check -- lint types` runs only those named.
import { CHECKS } from './checks/checks.mjs';
import { run } from './setup/run.mjs';

const known = Object.keys(CHECKS);
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
// Nx passes over a target that does not exist, and succeeds.
if (names.some((name) => !known.includes(name))) {
  console.error(`The checks are: ${known.join(', ')}`);
  process.exit(1);
}
const targets = `--targets=${names.map((name) => `check-${name}`).join()}`;
const args = ['scripts/nx.mjs', 'run-many', targets, '--output-style=static'];
process.exitCode = await run(process.execPath, args);
