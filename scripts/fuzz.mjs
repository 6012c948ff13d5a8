// Runs the properties of test/fuzz for longer than `npm test` does, from another seed.
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { runTask } from './setup/tasks.mjs';

const FOLDER = 'test/fuzz';
const SUFFIX = '.test.ts';

const targets = fs
  .readdirSync(FOLDER)
  .filter((name) => name.endsWith(SUFFIX))
  .map((name) => name.slice(0, -SUFFIX.length));

function wholeNumber(text) {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

const program = new Command('npm run fuzz --')
  .addArgument(new Argument('[targets...]', 'all, if left out').choices(targets))
  .option('--seed <n>', 'the first seed (default: a random one)', wholeNumber)
  .option('--seconds <n>', 'for each property; 0 is one round', wholeNumber, 20)
  .option('--only <name>', 'one property, as a failure names it')
  .parse();

const { seed = randomInt(1e8), seconds, only } = program.opts();
const named = only ? targets.filter((name) => only.startsWith(`${name}:`)) : program.args;
if (only && named.length === 0)
  program.error(`A property's name starts with one of: ${targets.join(', ')}`);
const files = (named.length > 0 ? named : targets).map((name) => `${FOLDER}/${name}${SUFFIX}`);

console.error(`Seed ${seed}, ${seconds} s for each property`);
Object.assign(process.env, { TOOLPLANE_FUZZ_SEED: seed, TOOLPLANE_FUZZ_SECONDS: seconds });
await runTask('test', ['--runInBand', ...(only ? ['--testNamePattern', only] : []), ...files]);
