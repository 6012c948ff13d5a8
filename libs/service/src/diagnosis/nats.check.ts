import { jetstreamManager } from '@nats-io/jetstream';
import type { Bus } from '#bus';
import { type Finding, MESSAGE_BYTES_MAX, messageOf } from '#contracts';
import { found } from './finding.ts';

const VERSION_MIN = '2.9';

export function checkNats(bus: Bus): Finding[] {
  const version = bus.connection.info?.version ?? '0';
  const isRecent = version.localeCompare(VERSION_MIN, 'en', { numeric: true }) >= 0;
  const carried = `NATS carries messages of only ${bus.payloadBytesMax} bytes.`;
  return [
    bus.payloadBytesMax >= MESSAGE_BYTES_MAX
      ? found.ok('connections', 'NATS answers.')
      : found.warning('connections', carried, 'Set its max_payload to 1MB or more.'),
    isRecent
      ? found.ok('versions', `NATS ${version}`)
      : found.failed('versions', `NATS ${version}`, `Upgrade it to ${VERSION_MIN} or later.`),
  ];
}

export async function checkJetStream(bus: Bus): Promise<Finding> {
  try {
    await jetstreamManager(bus.connection);
    return found.ok('connections', 'JetStream answers.');
  } catch (error) {
    return found.failed(
      'connections',
      `JetStream does not answer, so events wait in Postgres: ${messageOf(error)}`,
      "Enable JetStream for the services' account. In a cluster, most of its nodes must be up.",
    );
  }
}
