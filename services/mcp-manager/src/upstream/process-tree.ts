import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { log } from '#telemetry';
import { removeTree } from '#workspace';
import type { StdioEndpoint } from './endpoint.ts';
import { EXIT_GRACE_MS, notFound, type ServerProcess } from './server-process.ts';
import { launchOf, placesIn, PROGRAM_PLACES } from './stdio-environment.ts';

const DESCENDANT_COUNT_MAX = 1_000;

/** Its input is a pipe from this process, so it wakes even when this process is killed outright. */
const WATCHDOG_SCRIPT = 'read -r _; kill -s KILL -- "-$1"; rm -rf -- "$2"';

/** Starts a server that has `sandbox: false`. */
export async function startUnconfined(endpoint: StdioEndpoint): Promise<ServerProcess> {
  const tree = new ProcessTree(endpoint);
  const { leader, temporary } = tree;
  const ended = new Promise<string>((resolve) => {
    leader.once('exit', (status, name) => resolve(`with ${name ?? `status ${status}`}`));
  });
  await once(leader, 'spawn').catch(async ({ code }: NodeJS.ErrnoException) => {
    await tree.end();
    const { command } = endpoint;
    throw code === 'ENOENT'
      ? notFound(command)
      : new Error(`the command "${command}" did not start (${code})`);
  });
  const { stdin, stdout, stderr } = leader;
  return { stdin, stdout, stderr, temporary, ended, end: () => tree.end() };
}

/** A server's process and all that it starts, in a process group of their own. */
class ProcessTree {
  readonly leader: ChildProcessWithoutNullStreams;
  private readonly watchdog?: ChildProcessWithoutNullStreams;
  /** Not within its home, whose path is too long for the sockets that browsers put here. */
  readonly temporary: string;
  private ending?: Promise<void>;

  constructor(endpoint: StdioEndpoint) {
    mkdirSync(endpoint.home.path, { recursive: true });
    this.temporary = mkdtempSync(join(tmpdir(), 'mcp-'));
    const usual = { ...placesIn(homedir(), PROGRAM_PLACES), TMPDIR: this.temporary };
    const { command, args, env } = launchOf(endpoint, usual);
    this.leader = spawn(command, args, { env, cwd: endpoint.home.path, detached: true });
    if (this.leader.pid === undefined) return;
    const watchdogArgs = [
      '-c',
      WATCHDOG_SCRIPT,
      'mcp-watchdog',
      String(this.leader.pid),
      this.temporary,
    ];
    this.watchdog = spawn('/bin/sh', watchdogArgs, { env: {}, detached: true });
    this.watchdog.on('error', () => undefined);
  }

  end(): Promise<void> {
    return (this.ending ??= this.endAll()
      .then(() => removeTree(this.temporary))
      .catch((error: unknown) => log.warn({ error }, "An MCP server's temporary folder stays")));
  }

  private async endAll(): Promise<void> {
    const { leader, watchdog } = this;
    if (leader.pid === undefined) return;
    // Looked up first: a child that left the group can be found only while its parent lives.
    const descendants = hasExited(leader) ? [] : await descendantsOf(leader.pid);
    leader.stdin.end();
    signal(-leader.pid, 'SIGTERM');
    await exitOf(leader);
    for (const target of [-leader.pid, ...descendants]) signal(target, 'SIGKILL');
    watchdog?.kill('SIGKILL');
    await Promise.all([exitOf(leader), watchdog && exitOf(watchdog)]);
    for (const pipe of [leader.stdin, leader.stdout, leader.stderr]) pipe.destroy();
  }
}

const hasExited = (child: ChildProcessWithoutNullStreams): boolean =>
  child.exitCode !== null || child.signalCode !== null;

async function exitOf(child: ChildProcessWithoutNullStreams): Promise<void> {
  if (hasExited(child)) return;
  const exit = once(child, 'exit').catch(() => undefined);
  await Promise.race([exit, delay(EXIT_GRACE_MS, undefined, { ref: false })]);
}

function signal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch {
    // It has gone already.
  }
}

async function descendantsOf(root: number): Promise<number[]> {
  const found = [root];
  for (const pid of found) {
    if (found.length > DESCENDANT_COUNT_MAX) break;
    for (const thread of await readdir(`/proc/${pid}/task`).catch(() => [])) {
      const path = `/proc/${pid}/task/${thread}/children`;
      const children = await readFile(path, 'utf8').catch(() => '');
      found.push(...children.split(' ').filter(Boolean).map(Number));
    }
  }
  return found.slice(1);
}
