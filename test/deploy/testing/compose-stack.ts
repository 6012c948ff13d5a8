import fs from 'node:fs/promises';
import path from 'node:path';
import { forward } from './forward.ts';
import { type Images, NATS_IMAGE, POSTGRES_IMAGE, PROMETHEUS_IMAGE } from './images.ts';
import { type Cleanup, run } from './programs.ts';

export type ComposeStack = Awaited<ReturnType<typeof composeStack>>;

/** The project's docker-compose.yml, with its own networks and ports, and stand-in images. */
export async function composeStack({ socketPath, folder, pid }: Images, cleanup: Cleanup) {
  const override = path.join(folder, 'stand-ins.json');
  const prometheus = { image: PROMETHEUS_IMAGE };
  const services = { prometheus, 'exec-metrics': prometheus };
  await fs.writeFile(override, JSON.stringify({ services }));
  const env = {
    DOCKER_HOST: `unix://${socketPath}`,
    DOCKER_CONFIG: folder,
    TOOLPLANE_IMAGE: 'runtime',
    NATS_IMAGE,
    POSTGRES_IMAGE,
  };
  const files = ['--file', 'docker-compose.yml', '--file', override];
  const compose = async (...words: string[]) =>
    (await run('docker-compose', [...files, ...words], { env })).stdout.trim();
  const published = async (port: number) =>
    `127.0.0.1:${await forward(pid, '127.0.0.1', port, cleanup)}`;
  return {
    httpUrl: `http://${await published(8080)}`,
    natsUrl: `nats://${await published(4222)}`,
    prometheusUrl: `http://${await published(9090)}`,
    compose,
    inside: (service: string, ...words: string[]) => compose('exec', '-T', service, ...words),
    up: (...names: string[]) =>
      compose('up', '--wait', ...names).catch(async (error: Error) => {
        throw new Error(`${error.message}\n${await compose('logs', '--tail=15')}`);
      }),
  };
}
