// npm run bench -- [name [its arguments]]
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const SUFFIX = '.bench.mjs';
/** The others take long, or measure one library, and run when named. */
const USUAL = ['calls', 'mcp', 'exec', 'flood', 'overload', 'footprint'];

const [chosen, ...args] = process.argv.slice(2);
const names = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
if (chosen !== undefined && !names.includes(chosen)) {
  console.error(`There is no benchmark "${chosen}". Name one of: ${names.join(', ')}.`);
  process.exit(1);
}

for (const name of chosen ? [chosen] : USUAL) {
  const file = fileURLToPath(new URL(name + SUFFIX, import.meta.url));
  const { status } = spawnSync(process.execPath, [file, ...args], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
