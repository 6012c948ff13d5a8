// What the Nx target `check-<name>` runs.
import { CHECKS } from './checks/checks.mjs';

for (const name of process.argv.slice(2)) {
  const complaints = await CHECKS[name]().catch((error) => [error.message]);
  for (const complaint of complaints) console.log(complaint);
  if (complaints.length > 0) process.exitCode = 1;
}
