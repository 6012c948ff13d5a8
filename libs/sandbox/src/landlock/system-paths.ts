import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin } from '../paths.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

const PROGRAMS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];

/** Entries of /etc by name, since that folder also holds password hashes, keys and our own files. */
const SETTINGS = `
  alternatives bash.bashrc inputrc ca-certificates crypto-policies fonts gai.conf gitattributes gitconfig group
  host.conf hosts ld.so.cache ld.so.conf ld.so.conf.d locale.alias localtime magic maven mime.types
  npmrc nsswitch.conf os-release passwd perl php pip.conf pki/ca-trust pki/tls/certs
  pki/tls/openssl.cnf profile profile.d protocols resolv.conf services shells ssh/ssh_config
  ssh/ssh_config.d ssh/ssh_known_hosts ssl/cert.pem ssl/certs ssl/openssl.cnf terminfo timezone
  wgetrc debian_version`;
const VERSIONED_SETTINGS = /^(java|python|ImageMagick)/;

/** What says how big the machine is. Nothing here tells of another process. */
export const MACHINE_FACTS = words(`
  /proc/cpuinfo /proc/filesystems /proc/loadavg /proc/meminfo /proc/stat /proc/uptime /proc/version
  /proc/sys/kernel/osrelease /proc/sys/kernel/random/uuid /proc/sys/vm/overcommit_memory
  /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage`);

/** A command has a session of its own, so `/dev/tty` is never the service's. */
export const DEVICES = words('/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty');

function isWorldReadable(path: string): boolean {
  try {
    return (statSync(path).mode & 0o004) !== 0;
  } catch {
    return false;
  }
}

/** A conda environment has its own certificates, and settings without which Node.js will not start. */
export const condaSslPaths = (prefix: string): string[] =>
  existsSync(join(prefix, 'conda-meta'))
    ? ['openssl.cnf', 'cert.pem', 'certs'].map((name) => join(prefix, 'ssl', name))
    : [];

/** A Node.js from conda also has libraries of its own. */
function nodePaths(): string[] {
  const prefix = dirname(dirname(process.execPath));
  const libraries = readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.so[.\d]*$/gm) ?? [];
  return [
    process.execPath,
    ...['npm', 'corepack'].map((name) => join(prefix, 'lib/node_modules', name)),
    ...condaSslPaths(prefix),
    ...libraries.filter((path) => !PROGRAMS.some((folder) => isWithin(path, folder))),
  ];
}

/** What every command may read. */
export function systemPaths(): string[] {
  const versioned = readdirSync('/etc').filter((name) => VERSIONED_SETTINGS.test(name));
  const settings = [...words(SETTINGS), ...versioned].map((name) => join('/etc', name));
  const shared = [...PROGRAMS, ...settings, ...MACHINE_FACTS].filter(isWorldReadable);
  return [...shared, ...nodePaths()];
}
