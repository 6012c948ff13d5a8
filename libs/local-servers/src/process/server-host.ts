import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#contracts';
import { lockFolder } from './folder-lock.ts';
import { freePort, isPortFree } from './ports.ts';
import { endLeftover, type ServerHome, type ServerProcess } from './server-process.ts';

const LAUNCH_ATTEMPTS_MAX = 20;
const RETRY_DELAY_MS = 250;
/** A server that needs a restart may hang as it stops. */
const BROKEN_STOP_MS_MAX = 3_000;
const PORT_MAX = 65_535;
/** Someone took the port after it was probed, or a killed server's workers are still leaving. */
const PASSING_FAILURE = /address already in use|shared memory block .* is still in use/i;

export interface ServerOptions {
  /** The data folder. Each server keeps to a subfolder of its own. */
  folder: string;
  /** 0, the default, picks a free one. */
  port?: number;
  anyPortIfBusy?: boolean;
  /** Told about slow work, such as fetching a program. */
  say?: (line: string) => void;
}

export interface RunningServer extends ServerProcess {
  port: number;
  /** Stops it if it still runs, and starts it on the same port. `pid` and `crashed` are then new. */
  restart(): Promise<void>;
}

type Launcher = (port: number) => Promise<ServerProcess>;

async function choosePort(name: string, options: ServerOptions): Promise<number> {
  const { port = 0, anyPortIfBusy = false } = options;
  if (!Number.isInteger(port) || port < 0 || port > PORT_MAX) {
    throw new Error(`The port for ${name} must be a number from 0 to ${PORT_MAX}, not ${port}.`);
  }
  if (port !== 0 && (await isPortFree(port))) return port;
  if (port === 0 || anyPortIfBusy) return freePort();
  throw new Error(
    `${name} cannot listen on port ${port}: it is in use, or reserved for root. ` +
      'Choose another, or 0 for any free one.',
  );
}

async function launchOnPort(
  name: string,
  options: ServerOptions,
  launch: Launcher,
): Promise<ServerProcess & { port: number }> {
  for (let attempt = 1; ; attempt++) {
    const port = await choosePort(name, options);
    try {
      return { ...(await launch(port)), port };
    } catch (error) {
      if (attempt === LAUNCH_ATTEMPTS_MAX || !PASSING_FAILURE.test(messageOf(error))) throw error;
      await sleep(RETRY_DELAY_MS);
    }
  }
}

/** Takes the server's folder, clears up after a killed owner, prepares, and launches. */
export async function hostServer(
  home: ServerHome,
  options: ServerOptions,
  prepare: () => Promise<Launcher>,
): Promise<RunningServer> {
  const lock = await lockFolder(home.folder);
  try {
    await endLeftover(home);
    const launch = await prepare();
    let current = await launchOnPort(home.name, options, launch);
    const server: RunningServer = {
      ...current,
      async restart() {
        await current.stop(BROKEN_STOP_MS_MAX);
        current = await launchOnPort(
          home.name,
          { ...options, port: current.port, anyPortIfBusy: false },
          launch,
        );
        Object.assign(server, { pid: current.pid, crashed: current.crashed });
      },
      stop: () => current.stop().finally(() => lock.release()),
    };
    return server;
  } catch (error) {
    await lock.release();
    throw error;
  }
}
