import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';

/** A `sleep` whose length is its name, so that a test can look for its own processes. */
export function namedSleep() {
  const seconds = `300.${randomInt(1e9)}`;
  const isIt = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { command: `sleep ${seconds}`, count: () => readdirSync('/proc').filter(isIt).length };
}
