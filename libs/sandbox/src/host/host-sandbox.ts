import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { Fault, ok, type Result } from '#contracts';
import { keepRenewing } from '../allowance.ts';
import { collect } from '../collect.ts';
import { launch } from '../launcher/launch.ts';
import { findLauncher, UNSEALED_GAP } from '../launcher/launcher-program.ts';
import { inScratch, LOCAL_PATH, localShell, type Setting } from '../launcher/local-process.ts';
import type { CommandOutcome, Sandbox, SandboxCommand } from '../sandbox.ts';

const EXIT_BY_SIGNAL = 128;
/** A process that left the group may hold the pipes open for ever. */
const DRAIN_WAIT_MS = 1_000;

/** Ends the group when descriptor 3 closes, which it also does when the service dies. */
const GROUP_GUARD = '(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** All that can be done without the launcher: the command gets a process group, which is ended. */
function runInGroup(command: SandboxCommand, setting: Setting): Promise<CommandOutcome> {
  if (command.terminal)
    throw new Fault('unavailable', 'A terminal needs the launcher, which this machine lacks.');
  const child = spawn('/bin/sh', ['-c', GROUP_GUARD, 'sh', ...command.argv], {
    cwd: setting.directory,
    env: setting.environment,
    stdio: [command.input ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  if (child.pid) command.onStart?.(child.pid);
  const stop = (): void => {
    child.stdio[3]?.destroy();
    const closeAll = (): void => child.stdio.forEach((stream) => stream?.destroy());
    setTimeout(closeAll, DRAIN_WAIT_MS).unref();
  };
  child.once('exit', stop);
  const exited = once(child, 'close').then(
    () => child.exitCode ?? EXIT_BY_SIGNAL + constants.signals[child.signalCode ?? 'SIGKILL'],
  );
  const kill = (): void => {
    child.kill('SIGKILL');
    stop();
  };
  const running = new AbortController();
  if (command.allowance) {
    void command.allowance.revoked.then(kill);
    keepRenewing(command.allowance, running.signal).catch(kill);
  }
  const streams = { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited };
  return collect(streams, command, kill).finally(() => running.abort());
}

/** No confinement: the command can do whatever the service's user can. */
export class HostSandbox implements Sandbox {
  constructor(private readonly launcher: () => Promise<Result<string>> = findLauncher) {}

  async check(): Promise<Result<string[]>> {
    const gaps = ["Commands are not confined: they can read the service's files and secrets."];
    const launcher = await this.launcher();
    if (!launcher.ok)
      gaps.push('A process that leaves its process group outlives its command.', UNSEALED_GAP);
    return ok(gaps);
  }

  shell(script: string): string[] {
    return localShell(script);
  }

  async run(command: SandboxCommand): Promise<CommandOutcome> {
    const launcher = await this.launcher();
    const inherited = (process.env.PATH ?? '').split(':').filter((path) => path.startsWith('/'));
    return inScratch(command, [...new Set([...inherited, ...LOCAL_PATH])], (setting) =>
      launcher.ok
        ? launch(launcher.value, ['--unconfined'], command, setting)
        : runInGroup(command, setting),
    );
  }
}
