import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { startDockerEngine } from '#testing';
import { type Cleanup, PGVECTOR, run, TOOLS } from './programs.ts';

const BASE_IMAGE = 'stand-in-node';
export const NATS_IMAGE = 'stand-in-nats';
export const POSTGRES_IMAGE = 'stand-in-postgres';

const HOST_CERTIFICATES = '/etc/ssl/certs/ca-certificates.crt';
/** The engine's own client. A newer one needs a plugin to use BuildKit. */
const CLIENT = '/usr/bin/docker';

export type Docker = (...words: string[]) => Promise<string>;

function dockerAt(socketPath: string, folder: string): Docker {
  const env = { DOCKER_HOST: `unix://${socketPath}`, DOCKER_BUILDKIT: '1', DOCKER_CONFIG: folder };
  return async (...words) => (await run(CLIENT, words, { env })).stdout.trim();
}

async function buildFrom(docker: Docker, folder: string, tag: string, lines: string[]) {
  await fs.writeFile(path.join(folder, 'Dockerfile'), lines.join('\n'));
  await docker('build', '--network=none', '--tag', tag, folder);
}

/** No image can be pulled in CI, so these are made of this machine's programs. */
async function buildStandIns(docker: Docker, parent: string) {
  const folder = await fs.mkdtemp(path.join(parent, 'stand-ins-'));
  const entrypoint = 'test/deploy/testing/stand-ins/postgres-entrypoint';
  const files = [HOST_CERTIFICATES, '/usr/sbin/nats-server', '/bin/busybox', entrypoint];
  await run('cp', ['--dereference', ...files, folder]);
  await docker('import', path.join(TOOLS, 'base.tar'), 'stand-in-debian');
  await buildFrom(docker, folder, BASE_IMAGE, [
    'FROM stand-in-debian',
    'COPY ca-certificates.crt /etc/host-certificates.crt',
    'ENV NODE_EXTRA_CA_CERTS=/etc/host-certificates.crt PATH=/usr/local/bin:/usr/bin:/usr/sbin',
  ]);
  await buildFrom(docker, folder, NATS_IMAGE, [
    `FROM ${BASE_IMAGE}`,
    'COPY nats-server /usr/local/bin/',
    'COPY busybox /usr/local/bin/wget',
  ]);
  await buildFrom(docker, folder, POSTGRES_IMAGE, [
    `FROM ${BASE_IMAGE}`,
    'COPY postgres-entrypoint /usr/local/bin/',
    'RUN useradd --system --uid 999 postgres',
    `ENV PATH=${PGVECTOR}/bin:$PATH`,
    'STOPSIGNAL SIGINT',
    'ENTRYPOINT ["postgres-entrypoint"]',
  ]);
}

/** Builds the project's Dockerfile, and tags the image with its target's name. */
function buildTarget(docker: Docker, target: string) {
  const base = `--build-arg=BASE_IMAGE=${BASE_IMAGE}`;
  return docker('build', '--network=host', base, `--target=${target}`, `--tag=${target}`, '.');
}

export type Images = Awaited<ReturnType<typeof buildImages>>;

/** An engine of the test's own, with the stand-ins and every target of the Dockerfile. */
export async function buildImages(cleanup: Cleanup) {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-deploy-'));
  cleanup.add(() => fs.rm(folder, { recursive: true, force: true }));
  const engine = await startDockerEngine();
  cleanup.add(() => engine.stop());
  const docker = dockerAt(engine.socketPath, folder);
  await buildStandIns(docker, folder);
  await Promise.all(['runtime', 'full', 'sandbox'].map((target) => buildTarget(docker, target)));
  return { docker, folder, socketPath: engine.socketPath };
}
