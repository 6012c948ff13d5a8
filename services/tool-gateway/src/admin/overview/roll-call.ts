import type { Bus } from '#bus';
import { Fault, SERVICE_NAMES, type ServicePresence } from '#contracts';

const WAIT_MS_MAX = 3_000;
const SILENCE_MS = 400;

interface Identity {
  id: string;
  version: string;
}

/** Asks every process of every service to answer, by the NATS services protocol. */
export function rollCall(bus: Bus): Promise<ServicePresence[]> {
  return Promise.all(
    SERVICE_NAMES.map(async (name) => {
      const versions = (await replicasOf(bus, name)).map(({ version }) => version);
      return { name, replicas: versions.length, versions: [...new Set(versions)].sort() };
    }),
  );
}

export async function replicasOf(
  { connection, isConnected }: Bus,
  name: string,
): Promise<Identity[]> {
  if (!isConnected) throw new Fault('unavailable', 'The connection to NATS is down.');
  const replicas: Identity[] = [];
  const patience = { strategy: 'stall', stall: SILENCE_MS, maxWait: WAIT_MS_MAX } as const;
  try {
    for await (const reply of await connection.requestMany(`$SRV.PING.${name}`, '', patience)) {
      replicas.push(reply.json<Identity>());
    }
  } catch {
    // NATS reports that nobody listens as an error, and here it is an answer.
  }
  return replicas;
}
