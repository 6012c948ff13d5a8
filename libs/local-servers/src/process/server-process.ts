import { spawn } from 'node:child_process';
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { inodeOf } from './folder-lock.ts';
import { identityOf, isAlive, pidOf } from './process-identity.ts';
import { type Launch, lastLines } from './run-program.ts';

const START_TIMEOUT_MS = 300_000;
const STOP_TIMEOUT_MS = 30_000;
const RELOAD_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 20;
const IDENTITY_FILE = 'server.identity';
const LOG_FILE = 'server.log';

/**
 * Leaves a watcher behind and becomes the server. The watcher's pipe closes when this process
 * dies, however it dies. It then signals its own process group, an id that cannot have been reused.
 */
const TETHER = `signal=$1; shift; exec 9<&0
( (read -r _ <&9; kill -s "$signal" 0) & )
exec "$@" </dev/null 9<&-`;

type StopSignal = 'SIGINT' | 'SIGTERM';

export interface ServerCommand extends Launch {
  program: string;
  args: string[];
  isReady(state: { pid: number; log: string }): boolean | Promise<boolean>;
}

export interface ServerProcess {
  pid: number;
  /** Resolves, with the reason, only if the server ends without having been told to. */
  crashed: Promise<Error>;
  /** Kills it if it has not ended within the time. */
  stop(timeoutMs?: number): Promise<void>;
}

export interface ServerHome {
  name: string;
  folder: string;
  stopSignal: StopSignal;
}

async function endProcess(identity: string, stopSignal: StopSignal): Promise<void> {
  for (const signal of [stopSignal, 'SIGKILL']) {
    if (!(await isAlive(identity))) return;
    try {
      process.kill(pidOf(identity), signal);
    } catch (error) {
      if (await isAlive(identity)) throw error;
    }
    const deadline = performance.now() + STOP_TIMEOUT_MS;
    while (performance.now() < deadline && (await isAlive(identity))) await sleep(POLL_INTERVAL_MS);
  }
}

/** Ends the server that an earlier, killed owner left in this folder, if it still runs. */
export async function endLeftover({ folder, stopSignal }: ServerHome): Promise<void> {
  const record = await fs.readFile(path.join(folder, IDENTITY_FILE), 'utf8').catch(() => '');
  const [identity, inode] = record.split(' ');
  if (identity && inode === (await inodeOf(folder))) await endProcess(identity, stopSignal);
}

/** Has a server read its configuration again, and waits until its log says `done`. */
export async function reloadServer(home: ServerHome, pid: number, done: string): Promise<void> {
  const logPath = path.join(home.folder, LOG_FILE);
  const { size: start } = await fs.stat(logPath);
  process.kill(pid, 'SIGHUP');
  const deadline = performance.now() + RELOAD_TIMEOUT_MS;
  for (;;) {
    const news = await text(createReadStream(logPath, { start }));
    if (news.includes(done)) return;
    if (performance.now() > deadline) {
      throw new Error(`${home.name} did not reload. The end of ${logPath}:\n${lastLines(news)}`);
    }
    await sleep(POLL_INTERVAL_MS);
  }
}

export async function launchServer(
  { name, folder, stopSignal }: ServerHome,
  command: ServerCommand,
): Promise<ServerProcess> {
  const { program, args, cwd, env, uid, gid, descriptor } = command;
  const logPath = path.join(folder, LOG_FILE);
  const readLog = (): Promise<string> => fs.readFile(logPath, 'utf8').catch(() => '');
  await fs.rename(logPath, `${logPath}.previous`).catch(() => undefined);
  const log = await fs.open(logPath, 'a', 0o600);

  // In a session of its own, Ctrl-C does not reach it: the services need it while they drain.
  const child = spawn('/bin/sh', ['-c', TETHER, name, stopSignal.slice(3), program, ...args], {
    cwd,
    env,
    uid,
    gid,
    detached: true,
    stdio: ['pipe', log.fd, log.fd, descriptor ?? 'ignore'],
  });
  let ending: string | undefined;
  let stopping = false;
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('exit', (code, signal) => resolve(signal ?? `status ${code}`));
  }).then((how) => (ending = how));
  const failure = async (what: string): Promise<Error> =>
    new Error(`${name} ${what}. The end of ${logPath}:\n${lastLines(await readLog())}`);
  const stop = async (timeoutMs = STOP_TIMEOUT_MS): Promise<void> => {
    stopping = true;
    child.kill(stopSignal);
    const timer = setTimeout(() => child.kill('SIGKILL'), timeoutMs);
    await ended;
    clearTimeout(timer);
  };

  const pid = child.pid ?? 0;
  try {
    await log.close();
    const record = `${(await identityOf(pid)) ?? ''} ${await inodeOf(folder)}`;
    await fs.writeFile(path.join(folder, IDENTITY_FILE), record);
    const deadline = performance.now() + START_TIMEOUT_MS;
    while (!(await command.isReady({ pid, log: await readLog() }))) {
      if (ending !== undefined) throw await failure(`could not start (${ending})`);
      if (performance.now() > deadline) throw await failure('did not become ready');
      await sleep(POLL_INTERVAL_MS);
    }
  } catch (error) {
    await stop();
    throw error;
  }
  const crashed = new Promise<Error>((resolve) => {
    void ended.then((how) => {
      if (!stopping) resolve(failure(`ended unexpectedly (${how})`));
    });
  });
  return { pid, crashed, stop };
}
