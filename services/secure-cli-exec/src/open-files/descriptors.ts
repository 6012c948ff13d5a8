import { constants } from 'node:fs';
import { readdir, readFile, readlink, stat } from 'node:fs/promises';
import { Fault } from '#contracts';
import type { Job } from '../running/job.ts';

const SEARCH = `for link in /proc/[0-9]*/fd/*; do
  [ "$link" -ef "$1" ] && cat "\${link%/fd/*}/fdinfo/\${link##*/}" 2>/dev/null
done; true`;

const flagsIn = (descriptions: string): number[] =>
  [...descriptions.matchAll(/^flags:\s*(\d+)/gm)].map(([, octal = '']) => parseInt(octal, 8));

export const canWrite = (flags: number): boolean =>
  (flags & (constants.O_WRONLY | constants.O_RDWR)) !== 0;

export const onlyAppends = (flags: number): boolean => (flags & constants.O_APPEND) !== 0;

/** Names are compared where they can be, since a descriptor may lead to a mount that stalls. */
async function matcherFor(file: string): Promise<(link: string) => Promise<boolean>> {
  const own = await stat(file, { bigint: true }).catch(() => undefined);
  if (!own || own.nlink === 1n) return async (link) => (await readlink(link)) === file;
  return async (link) => {
    const { dev, ino } = await stat(link, { bigint: true });
    return dev === own.dev && ino === own.ino;
  };
}

/** The flags of each descriptor that another process here has for the file. */
export async function flagsOnHost(file: string): Promise<number[]> {
  const flags: number[] = [];
  const leadsToFile = await matcherFor(file);
  // Processes end meanwhile, and those of other users cannot be read.
  for (const pid of await readdir('/proc').catch(() => [])) {
    if (!/^\d+$/.test(pid) || Number(pid) === process.pid) continue;
    const describe = async (descriptor: string): Promise<string> =>
      (await leadsToFile(`/proc/${pid}/fd/${descriptor}`))
        ? readFile(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8')
        : '';
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const found = await Promise.all(descriptors.map((one) => describe(one).catch(() => '')));
    flags.push(...flagsIn(found.join('\n')));
  }
  return flags;
}

/** The same for the processes in the job's container, which the service cannot see. */
export async function flagsInContainer(job: Job, path: string): Promise<number[]> {
  const { ending, exitCode, stdout } = await job.run({
    argv: ['/bin/sh', '-c', SEARCH, 'sh', `./${path}`],
  });
  if (ending === 'exited' && exitCode === 0) return flagsIn(stdout.head);
  throw new Fault('unavailable', 'The container did not say which files are open in it.');
}
