import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const fromHere = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const reference = (name: string) =>
  fromHere(`../../../../node_modules/@modelcontextprotocol/${name}/dist/index.js`);

export const EVERYTHING = reference('server-everything');
export const FILESYSTEM = reference('server-filesystem');
export const MEMORY = reference('server-memory');
export const FIXTURE = fromHere('fixture-server.mjs');

export interface HttpUpstream {
  origin: string;
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Runs a server on a free loopback port, and on the same one when it is started again. */
export async function startHttpUpstream(args: string[], env = {}): Promise<HttpUpstream> {
  let port = 0;
  let stop = async () => {};
  const start = async () => {
    const preload = ['--import', fromHere('loopback-only.mjs')];
    const child = spawn(process.execPath, [...preload, ...args, `${port}`], {
      env: { ...env, PORT: `${port}` },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const exit = once(child, 'exit');
    stop = async () => {
      child.kill('SIGKILL');
      await exit;
    };
    for await (const line of createInterface(child.stdout)) {
      if (!line.startsWith('listening on ')) continue;
      ({ port } = JSON.parse(line.slice('listening on '.length)));
      setImmediate(() => child.stdout.resume());
      return;
    }
    throw new Error(`${args[0]} ended before it listened.`);
  };
  await start();
  return { origin: `http://127.0.0.1:${port}`, start, stop: () => stop() };
}

export async function until<Value>(look: () => Value | Promise<Value>) {
  for (const endsAtMs = Date.now() + 30_000; Date.now() < endsAtMs; await delay(25)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`It never came true: ${look.toString()}`);
}

export function linesOf(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').split('\n').filter(Boolean);
  } catch {
    return [];
  }
}

/** A process that has ended but that nobody has reaped yet counts as gone. */
export function isAlive(pid: number | string): boolean {
  try {
    process.kill(Number(pid), 0);
    return !linesOf(`/proc/${pid}/stat`).some((line) => line.includes(') Z '));
  } catch {
    return false;
  }
}
