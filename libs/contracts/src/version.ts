import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

/** The folder that holds package.json, whether the code runs from source or from `dist/`. */
export const PACKAGE_ROOT = dirname(require.resolve('toolplane/package.json'));

export const VERSION = (require('toolplane/package.json') as { version: string }).version;
