import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { cacheFolder } from '#local-servers';
import { startBareEngine, NEWER_NATS } from '#testing';
import { Cleanup, PGVECTOR, run, TOOLS } from './programs.ts';

const BASE_IMAGE = 'stand-in-node';
export const NATS_IMAGE = 'stand-in-nats';
export const POSTGRES_IMAGE = 'stand-in-postgres';
export const PROMETHEUS_IMAGE = 'stand-in-prometheus';
export const PAUSE_IMAGE = 'stand-in-pause';

/** Generous, since it only ends a failing test: from cold, on a slow machine, beside others. */
export const BUILD_MS_MAX = 2_400_000;

const HOST_CERTIFICATES = '/etc/ssl/certs/ca-certificates.crt';
/** The engine's own client. A newer one needs a plugin to use BuildKit. */
const CLIENT = '/usr/bin/docker';
/** Room for today's layers and the release's, or each test would push out the other's. */
const CACHE_SIZE = '8GB';

/** A target of the Dockerfile in a source tree, and the tag to give it. */
export interface Build {
  tag: string;
  target: string;
  tree: string;
  /** The tag of an earlier build. What that has installed is then not fetched or stored again. */
  base?: string;
}

export const targetOf = (target: string): Build => ({ tag: target, target, tree: '.' });

export type Docker = (...words: string[]) => Promise<string>;

function dockerAt({ socketPath, folder }: { socketPath: string; folder: string }): Docker {
  const env = { DOCKER_HOST: `unix://${socketPath}`, DOCKER_BUILDKIT: '1', DOCKER_CONFIG: folder };
  return async (...words) => (await run(CLIENT, words, { env })).stdout.trim();
}

/** No image can be pulled in CI, so these are made of this machine's programs. */
async function buildStandIns(docker: Docker, parent: string) {
  const folder = await fs.mkdtemp(path.join(parent, 'stand-ins-'));
  const entrypoints = ['postgres', 'prometheus'].map(
    (name) => `test/deploy/testing/stand-ins/${name}-entrypoint`,
  );
  const files = [
    HOST_CERTIFICATES,
    path.join(NEWER_NATS.trixie, 'nats-server'),
    '/bin/busybox',
    '/usr/bin/prometheus',
    ...entrypoints,
  ];
  await run('cp', ['--dereference', ...files, folder]);
  async function build(tag: string, context: string, lines: string[]) {
    const file = path.join(folder, 'Dockerfile');
    await fs.writeFile(file, lines.join('\n'));
    await docker('build', '--network=none', '--file', file, '--tag', tag, context);
  }
  await build('stand-in-debian', TOOLS, ['FROM scratch', 'ADD base.tar /']);
  await build(BASE_IMAGE, folder, [
    'FROM stand-in-debian',
    'COPY ca-certificates.crt /etc/host-certificates.crt',
    'ENV NODE_EXTRA_CA_CERTS=/etc/host-certificates.crt PATH=/usr/local/bin:/usr/bin:/usr/sbin',
  ]);
  await build(PAUSE_IMAGE, folder, [`FROM ${BASE_IMAGE}`, 'CMD ["sleep", "infinity"]']);
  await build(NATS_IMAGE, folder, [
    `FROM ${BASE_IMAGE}`,
    'COPY nats-server /usr/local/bin/',
    'COPY busybox /usr/local/bin/wget',
  ]);
  await build(PROMETHEUS_IMAGE, folder, [
    `FROM ${BASE_IMAGE}`,
    'COPY prometheus prometheus-entrypoint /usr/local/bin/',
    'RUN install -d -o nobody /prometheus',
    'USER nobody',
    'WORKDIR /prometheus',
    'ENTRYPOINT ["prometheus-entrypoint"]',
  ]);
  await build('stand-in-pgvector', PGVECTOR, [`FROM ${BASE_IMAGE}`, `COPY . ${PGVECTOR}`]);
  await build(POSTGRES_IMAGE, folder, [
    'FROM stand-in-pgvector',
    'COPY postgres-entrypoint /usr/local/bin/',
    'RUN useradd --system --uid 999 postgres',
    `ENV PATH=${PGVECTOR}/bin:$PATH`,
    'STOPSIGNAL SIGINT',
    'ENTRYPOINT ["postgres-entrypoint"]',
  ]);
}

/** Waits for its turn, which ends with the clean-up or with this process. */
async function takeTurn(lock: string, cleanup: Cleanup) {
  const holder = spawn('flock', [lock, 'cat']);
  cleanup.add(() => holder.stdin.end());
  holder.stdin.write('\n');
  await once(holder.stdout, 'data');
}

/**
 * Writes the builds and the stand-ins into an archive. All tests take turns at one store of layers,
 * in the cache, so a step is run again only when what it reads has changed.
 */
export async function saveImages(archive: string, builds: Build[], more: string[] = []) {
  const store = path.join(await cacheFolder(), 'images');
  const cleanup = new Cleanup();
  try {
    await takeTurn(`${store}.lock`, cleanup);
    const engine = await startBareEngine({ dataRoot: store });
    cleanup.add(() => engine.stop());
    const docker = dockerAt(engine);
    await buildStandIns(docker, engine.folder);
    const building = new Map<string, Promise<unknown>>();
    async function build({ tag, target, tree, base = BASE_IMAGE }: Build) {
      await building.get(base);
      const flags = [`--build-arg=BASE_IMAGE=${base}`, `--target=${target}`, `--tag=${tag}`];
      await docker('build', '--network=host', ...flags, tree);
    }
    for (const each of builds) building.set(each.tag, build(each));
    await Promise.all(building.values());
    const tags = [NATS_IMAGE, POSTGRES_IMAGE, PAUSE_IMAGE, ...more, ...building.keys()];
    await docker('save', `--output=${archive}`, ...tags);
    await docker('image', 'prune', '--force');
    await docker('builder', 'prune', '--force', `--keep-storage=${CACHE_SIZE}`);
  } finally {
    await cleanup.run();
  }
}

export type Images = Awaited<ReturnType<typeof buildImages>>;

/** An engine of the test's own, with the stand-ins and every target of the Dockerfile. */
export async function buildImages(cleanup: Cleanup) {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-deploy-'));
  cleanup.add(() => fs.rm(folder, { recursive: true, force: true }));
  const archive = path.join(folder, 'images.tar');
  await saveImages(archive, ['runtime', 'full', 'sandbox'].map(targetOf), [PROMETHEUS_IMAGE]);
  const engine = await startBareEngine({ hasNetworks: true });
  cleanup.add(() => engine.stop());
  const docker = dockerAt(engine);
  await docker('load', `--input=${archive}`);
  await fs.rm(archive);
  return { docker, folder, socketPath: engine.socketPath, pid: engine.pid };
}
