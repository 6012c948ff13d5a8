import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const START_ATTEMPTS_MAX = 3_000;
const NO_NETWORKS = ['--bridge=none', '--iptables=false', '--ip-forward=false', '--ip-masq=false'];
const run = promisify(execFile);

/** No image can be pulled in CI, so one is put together from this machine's programs. */
const ASSEMBLE_IMAGE = `
  set -eu
  root=$1; shift
  mkdir -p "$root"/usr/bin "$root"/usr/lib "$root"/usr/lib64 "$root"/etc "$root"/tmp
  for name in bin lib lib64; do ln -s "usr/$name" "$root/$name"; done
  echo root:x:0:0::/root:/bin/sh > "$root/etc/passwd"
  cp -L /bin/busybox "$root/usr/bin/"
  for path in "$@"; do
    mkdir -p "$root\${path%/*}"
    cp -a "$path" "$root$path"
    find "$path" -maxdepth 1 -type f -perm -u+x -exec ldd {} + 2>/dev/null | grep -o '\\s/[^ ]*' || :
  done > "$root.libraries"
  sort -u "$root.libraries" | xargs -r cp -L --parents -t "$root"
  ln -s dash "$root/usr/bin/sh"
  for name in $(/bin/busybox --list); do ln -s busybox "$root/usr/bin/$name" 2>/dev/null || :; done`;

export interface TestEngine {
  socketPath: string;
  /** Holds dash, BusyBox and Node.js, and whatever else was asked for. */
  image: string;
  stop(): Promise<void>;
}

async function importImage(folder: string, socketPath: string, programs: string[]) {
  const { default: Docker } = await import('dockerode');
  const docker = new Docker({ socketPath, host: undefined });
  const root = join(folder, 'image');
  const paths = [realpathSync('/bin/dash'), process.execPath, ...programs];
  await run('sh', ['-c', ASSEMBLE_IMAGE, 'sh', root, ...paths]);
  const archive = spawn('tar', ['-c', '-C', root, '.'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const changes = `ENV PATH=/usr/bin:${dirname(process.execPath)}`;
  const progress = await docker.importImage(archive.stdout, { repo: 'toolplane-test', changes });
  await once(progress.resume(), 'end');
}

/** A real Docker engine of the test's own, which touches neither the network nor another engine. */
export async function startDockerEngine(programs: string[] = []): Promise<TestEngine> {
  const { folder, socketPath, stop } = await startBareEngine();
  try {
    await importImage(folder, socketPath, programs);
  } catch (error) {
    await stop();
    throw error;
  }
  return { socketPath, image: 'toolplane-test', stop };
}

interface EngineOptions {
  /** What it stores there outlives it. */
  dataRoot?: string;
  /** Bridges and published ports, in a network namespace of the engine's own. */
  hasNetworks?: boolean;
}

/** An engine with no image of ours. */
export async function startBareEngine({ dataRoot, hasNetworks }: EngineOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'engine-'));
  const socketPath = join(folder, 'docker.sock');
  const logPath = join(folder, 'log');
  writeFileSync(join(folder, 'daemon.json'), '{}');
  const log = openSync(logPath, 'a');
  const flags = [
    `--host=unix://${socketPath}`,
    `--config-file=${folder}/daemon.json`,
    `--data-root=${dataRoot ?? join(folder, 'data')}`,
    `--exec-root=${folder}/run`,
    `--pidfile=${folder}/pid`,
    '--shutdown-timeout=1',
  ];
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const [program, words] = hasNetworks
    ? ['unshare', ['--net', 'sh', '-c', 'ip link set lo up && exec dockerd "$@"', 'sh', ...flags]]
    : ['dockerd', [...flags, ...NO_NETWORKS]];
  const daemon = spawn(program, words, { env, stdio: ['ignore', log, log] });
  const exited = once(daemon, 'exit');
  await once(daemon, 'spawn');

  async function stop() {
    daemon.kill();
    await exited;
    // The engine leaves its handle on the host's network namespace mounted.
    await run('umount', [join(folder, 'run/netns/default')]).catch(() => undefined);
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    for (let attempt = 0; !readFileSync(logPath, 'utf8').includes('API listen'); attempt += 1) {
      const hasFailed = daemon.exitCode !== null || attempt === START_ATTEMPTS_MAX;
      if (hasFailed) throw new Error(`dockerd did not start:\n${readFileSync(logPath, 'utf8')}`);
      await sleep(100);
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { folder, socketPath, pid: daemon.pid!, stop };
}
