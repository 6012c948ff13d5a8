import fs from 'node:fs';
import { run } from './run.mjs';

// No dependency needs its install script, and the build is a step of its own.
const INSTALL = ['ci', '--include=dev', '--include=optional', '--ignore-scripts', '--no-audit'];

function packagesIn(lockfile) {
  try {
    return JSON.parse(fs.readFileSync(lockfile, 'utf8')).packages;
  } catch {
    return {};
  }
}

/** Compares the lockfile with npm's own record of what it installed. */
export function needsInstall({ forDevelopment }) {
  // `npm ci` would empty the folder behind a link, which belongs to someone else.
  if (fs.lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).some(([folder, wanted]) => {
    const isDevelopment = wanted.dev || wanted.devOptional;
    if (folder === '' || wanted.optional || (isDevelopment && !forDevelopment)) return false;
    return installed[folder]?.version !== wanted.version || !fs.existsSync(folder);
  });
}

export async function install() {
  console.error('Installing dependencies with npm ci');
  const npm = process.env.npm_execpath;
  const [program, ...first] = npm?.endsWith('npm-cli.js') ? [process.execPath, npm] : ['npm'];
  const status = await run(program, [...first, ...INSTALL], { stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error('npm ci failed. Put right what it reports, then try again.');
}
