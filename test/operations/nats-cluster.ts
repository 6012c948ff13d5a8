import fs from 'node:fs';
import path from 'node:path';
import { freePort } from '#local-servers';
import { type Servers, startProgram } from '#testing';
import { renderNatsConfig } from '../../libs/local-servers/src/nats/nats-config.ts';
import { resolveProgram } from '../../libs/local-servers/src/programs/program-resolver.ts';

const ELECTED = /new (JetStream cluster )?metadata leader/;

/** Three nodes, with the accounts and logins of the local server. */
export async function startNatsCluster({ folder, nats: logins }: Servers) {
  const ports = new Set<number>();
  while (ports.size < 6) ports.add(await freePort());
  const [clientPorts, routePorts] = [[...ports].slice(0, 3), [...ports].slice(3)];
  const routes = routePorts.map((port) => `nats://127.0.0.1:${port}`);
  const program = await resolveProgram('nats', {});
  const starts = clientPorts.map(async (port, index) => {
    const name = `node${index}`;
    const cwd = path.join(folder, name);
    const cluster = { name: 'test', listen: `127.0.0.1:${routePorts[index]}`, routes };
    fs.mkdirSync(cwd);
    const single = JSON.parse(renderNatsConfig(port, logins, new Map()));
    const config = JSON.stringify({ ...single, server_name: name, cluster }, null, 2);
    fs.writeFileSync(path.join(cwd, 'nats.conf'), `${config}\n`);
    const words = [program.path, '--config', 'nats.conf'];
    return [name, await startProgram(words, ELECTED, { cwd, env: program.env })] as const;
  });
  const nodes = Object.fromEntries(await Promise.all(starts));
  const url = clientPorts.map((port) => `nats://127.0.0.1:${port}`).join(',');
  return { url, nodes, stop: () => Promise.all(Object.values(nodes).map(({ stop }) => stop())) };
}
