import { mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Gate, type NetworkRules } from '#egress';
import { isRunning } from '../launcher/scratch.ts';

const CLOSED: NetworkRules = { isOpen: false, domains: [], allowPrivate: [] };

/** One for the process, whichever backends it has. Each command is admitted with its own rules. */
const gate = new Gate();
const entrances = new Map<string, Promise<string>>();

function entrance(place: string, open: () => Promise<string>): Promise<string> {
  const opened = entrances.get(place) ?? open();
  entrances.set(place, opened);
  opened.catch(() => entrances.delete(place));
  return opened;
}

/** The gate on an IPv4 address of this machine. Gives that address with its port. */
export const portEntrance = (host: string, port = 0): Promise<string> =>
  entrance(`${host}:${port}`, async () => {
    const server = await gate.listen({ host, port });
    return `${host}:${(server.address() as AddressInfo).port}`;
  });

/** The gate as a Unix socket in a folder that replicas may share. Gives the socket's name. */
export const fileEntrance = (folder: string): Promise<string> =>
  entrance(folder, async () => {
    const prefix = `${hostname()}@`;
    for (const name of readdirSync(folder).filter((each) => each.startsWith(prefix))) {
      const pid = Number(name.slice(prefix.length));
      if (pid === process.pid || !isRunning(pid)) rmSync(join(folder, name), { force: true });
    }
    // A socket's whole path may have only 107 bytes.
    const path = `/proc/self/fd/${openSync(folder, 'r')}/${prefix}${process.pid}`;
    await gate.listen({ path, writableAll: true });
    return `${prefix}${process.pid}`;
  });

export function ensureGateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o711 });
  return folder;
}

export const leadsAnywhere = ({ isOpen, domains }: NetworkRules = CLOSED): boolean =>
  isOpen || domains.length > 0;

/** Lets a command through the gate while it runs. `run` gets the launcher's flags for that. */
export async function throughGate<Value>(
  address: string,
  rules: NetworkRules | undefined,
  run: (flags: string[]) => Promise<Value>,
): Promise<Value> {
  const pass = gate.admit(rules ?? CLOSED);
  try {
    return await run([`--gate=${address}`, `--pass=${pass.token}`]);
  } finally {
    await gate.dismiss(pass);
  }
}
