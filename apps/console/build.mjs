// Bundles the console into dist/apps/console, from where the gateway serves it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { sourceFilesOf } from '../../scripts/projects/projects.mjs';

const PROJECT = 'apps/console';
const TARGET = `dist/${PROJECT}`;
const STAMP_FILE = `${TARGET}/.sources.sha256`;

const hash = createHash('sha256');
for (const file of ['package-lock.json', ...sourceFilesOf(PROJECT)]) {
  hash.update(`\0${file}\0`).update(fs.readFileSync(file));
}
const digest = hash.digest('hex');

if (!fs.existsSync(STAMP_FILE) || fs.readFileSync(STAMP_FILE, 'utf8') !== digest) {
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({
    root: path.resolve(PROJECT),
    configFile: false,
    logLevel: 'error',
    build: {
      outDir: path.resolve(TARGET),
      emptyOutDir: true,
      target: ['chrome123', 'firefox125', 'safari17.5'],
      // The content security policy admits no data: URL.
      assetsInlineLimit: 0,
      license: { fileName: 'licenses.md' },
      reportCompressedSize: false,
    },
  });
  fs.writeFileSync(STAMP_FILE, digest);
}
