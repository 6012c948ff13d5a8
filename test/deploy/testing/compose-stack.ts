import fs from 'node:fs/promises';
import path from 'node:path';
import { stringify } from 'yaml';
import { NATS_IMAGE, POSTGRES_IMAGE } from './images.ts';
import { freePorts, PGVECTOR, run, SERVICES } from './programs.ts';

/** The test's engine has no bridge, so containers share loopback and each gets a port of its own. */
function onLoopback([natsPort, monitorPort, postgresPort, ...httpPorts]: number[]) {
  const gatewayUrl = `http://127.0.0.1:${httpPorts[0]}`;
  const database = {
    TOOLPLANE_DATABASE_URL: `postgres://127.0.0.1:${postgresPort}/toolplane`,
  };
  const services: Record<string, object> = {
    nats: {
      command: `nats-server -c /run/toolplane/nats.conf -a 127.0.0.1 -p ${natsPort} -m ${monitorPort}`,
      healthcheck: { test: `wget -q -O /dev/null http://127.0.0.1:${monitorPort}/healthz` },
    },
    postgres: {
      environment: { PGPORT: postgresPort },
      volumes: [`${PGVECTOR}:${PGVECTOR}:ro`],
    },
    migrate: { environment: database },
    configure: { environment: { TOOLPLANE_URL: gatewayUrl } },
  };
  for (const [index, name] of SERVICES.entries()) {
    services[name] = {
      environment: {
        TOOLPLANE_HTTP_HOST: '127.0.0.1',
        TOOLPLANE_HTTP_PORT: httpPorts[index],
        TOOLPLANE_NATS_URL: `nats://127.0.0.1:${natsPort}`,
        ...(name !== 'secure-cli-exec' && database),
        ...(name === 'tool-gateway' && { TOOLPLANE_URL: gatewayUrl }),
      },
    };
  }
  const host = { network_mode: 'host', networks: 'RESET', ports: 'RESET' };
  for (const [name, service] of Object.entries(services)) services[name] = { ...service, ...host };
  return stringify({ services }, { aliasDuplicateObjects: false }).replaceAll('RESET', '!reset []');
}

export type ComposeStack = Awaited<ReturnType<typeof composeStack>>;

/** The project's docker-compose.yml, with stand-in images. */
export async function composeStack(socketPath: string, folder: string) {
  const ports = await freePorts(3 + SERVICES.length);
  const override = path.join(folder, 'loopback.yml');
  await fs.writeFile(override, onLoopback(ports));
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
  return {
    httpUrl: `http://127.0.0.1:${ports[3]}`,
    natsUrl: `nats://127.0.0.1:${ports[0]}`,
    compose,
    inside: (service: string, ...words: string[]) => compose('exec', '-T', service, ...words),
    up: () =>
      compose('up', '--wait').catch(async (error: Error) => {
        throw new Error(`${error.message}\n${await compose('logs', '--tail=15')}`);
      }),
  };
}
