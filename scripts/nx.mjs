// Runs Nx so that a target behaves as its command does without it.
import { run } from './setup/run.mjs';

const env = {
  ...process.env,
  // Nx would force colours on every program that a test starts and reads.
  FORCE_COLOR: '0',
  // A `.env` holds the keys of a Compose installation, which no test may pick up.
  NX_LOAD_DOT_ENV_FILES: 'false',
  // Spares a process for each plugin.
  NX_ISOLATE_PLUGINS: 'false',
};
process.exitCode = await run('node_modules/.bin/nx', process.argv.slice(2), { env });
