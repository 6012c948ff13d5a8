import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const manifestPath = createRequire(import.meta.url).resolve('toolplane/package.json');

/** The folder that holds package.json, whether the code runs from source or from `dist/`. */
export const PACKAGE_ROOT = dirname(manifestPath);

export const VERSION = (JSON.parse(readFileSync(manifestPath, 'utf8')) as { version: string })
  .version;
