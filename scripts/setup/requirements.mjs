import fs from 'fs';
import path from 'path';
import { describeMissing, PROGRAMS } from '../generated/program-catalogue.js';

const NODE_MIN = [20, 19];
const SYSTEM_FOLDERS = ['/usr/bin', '/bin'];
const OUTSIDE_SERVER_FLAGS = { nats: '--nats-url', postgres: '--database-url' };

const foldersIn = (list) => (list || '').split(path.delimiter).filter(Boolean);
const holds = (folder, name) => fs.existsSync(path.join(folder, name));

function expand(pattern) {
  const [, parent, prefix, rest] = /^(.*)\/([^/]*)\*(.*)$/.exec(pattern) || [];
  if (parent === undefined) return [pattern];
  try {
    const names = fs.readdirSync(parent).filter((name) => name.startsWith(prefix));
    return names.map((name) => path.join(parent, name, rest));
  } catch {
    return [];
  }
}

function isInstalled(id, env) {
  const folders =
    env.TOOLPLANE_PROGRAM_PATH === undefined
      ? [...foldersIn(env.PATH), ...PROGRAMS[id].folders.flatMap(expand)]
      : foldersIn(env.TOOLPLANE_PROGRAM_PATH);
  return folders.some((folder) => holds(folder, PROGRAMS[id].executable));
}

export function serversFor(task, args) {
  if (!/^(start|test)/.test(task) || args.includes('--help')) return [];
  const isOutside = (id) => args.some((arg) => arg.split('=')[0] === OUTSIDE_SERVER_FLAGS[id]);
  return Object.keys(PROGRAMS).filter((id) => !isOutside(id));
}

function thisMachine() {
  const folders = [...foldersIn(process.env.PATH), ...SYSTEM_FOLDERS];
  return {
    nodeVersion: process.versions.node,
    hasApt: folders.some((folder) => holds(folder, 'apt-get')),
    env: process.env,
  };
}

function describeOldNode(version) {
  const [major, minor] = version.split('.').map(Number);
  if (major > NODE_MIN[0] || (major === NODE_MIN[0] && minor >= NODE_MIN[1])) return '';
  return [
    `Toolplane needs Node ${NODE_MIN.join('.')} or later, and this is ${version}. Install it:`,
    '  Debian, Ubuntu: nvm install 24    (or a package from https://nodejs.org/en/download)',
    '  macOS:          brew install node',
    '  Docker:         docker run -it -v "$PWD:/toolplane" -w /toolplane node:24 bash',
  ].join('\n');
}

/** Everything that set-up cannot put right by itself, in one message. Empty if there is nothing. */
export function describeUnmetRequirements(task, args, machine = thisMachine()) {
  const oldNode = describeOldNode(machine.nodeVersion);
  const absent = serversFor(task, args).filter((id) => !isInstalled(id, machine.env));
  // NATS has releases for every system, but only apt can supply Postgres.
  const canFetch = (id) => id === 'nats' || machine.hasApt;
  if (!oldNode && absent.every(canFetch)) return '';

  const missing = absent.map((id) => ({
    id,
    reasons: [
      canFetch(id)
        ? 'Will be fetched for you if the network allows'
        : 'Not fetched: this machine has no apt-get',
    ],
  }));
  return [oldNode, missing.length > 0 && describeMissing(missing)].filter(Boolean).join('\n\n');
}
