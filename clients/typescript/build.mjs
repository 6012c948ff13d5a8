// Compiles the package @toolplane/client. The check `client-types` checks it, without Node's types.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runNode } from '../../scripts/setup/run.mjs';

const at = (file) => fileURLToPath(new URL(file, import.meta.url));

fs.rmSync(at('dist'), { recursive: true, force: true });
await runNode(at('../../node_modules/typescript-native/bin/tsc'), ['-p', at('.'), '--noCheck']);
