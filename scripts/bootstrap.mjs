// The entry of `npm start`, `npm test` and the like, on a clone where nothing is set up yet. It
// uses no package, and this file and the requirements keep to syntax that an old Node can read.
import { describeUnmetRequirements } from './setup/requirements.mjs';

const [task, ...args] = process.argv.slice(2);

function fail(message) {
  console.error(message);
  process.exit(1);
}

const unmet = describeUnmetRequirements(task, args);
if (unmet) fail(unmet);

import('./setup/tasks.mjs')
  .then((tasks) => tasks.runTask(task, args))
  .catch((error) => fail(error.message));
