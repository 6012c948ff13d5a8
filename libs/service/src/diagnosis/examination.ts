import { type Examination, type Finding, messageOf, type ServiceName, VERSION } from '#contracts';
import type { Infrastructure } from '../infrastructure.ts';
import { checkClock } from './clock.check.ts';
import { type Diagnostician, found } from './finding.ts';
import { checkJetStream, checkNats } from './nats.check.ts';
import { checkPostgres } from './postgres.check.ts';
import { checkVolume } from './volume.check.ts';

const WITHOUT_VOLUME: ServiceName[] = ['policy', 'subagent-supervisor', 'team-board'];

/** One replica's view of what it stands on. */
export async function examine(
  infrastructure: Infrastructure,
  diagnostician?: Diagnostician,
): Promise<Examination> {
  const { definition, bus, database, settings } = infrastructure;
  const hasVolume = !WITHOUT_VOLUME.includes(definition.name);
  const [volume, ...findings] = await Promise.all([
    hasVolume ? checkVolume(settings.workspaceRoot) : undefined,
    definition.name === 'tool-gateway' ? checkJetStream(bus) : [],
    database ? checkPostgres(database, definition.schemas ?? []) : [],
    checkOwn(infrastructure, diagnostician),
  ]);
  return {
    version: VERSION,
    volume_id: volume?.id ?? '',
    findings: [
      found.ok('versions', `Node.js ${process.versions.node}`),
      ...checkNats(bus),
      ...checkClock(),
      ...findings.flat(),
      ...(volume ? [volume.finding] : []),
    ],
  };
}

async function checkOwn(
  { definition, config }: Infrastructure,
  diagnostician?: Diagnostician,
): Promise<Finding[]> {
  try {
    if (!definition.ciphers) await config.confirm();
    return (await diagnostician?.diagnose()) ?? [];
  } catch (error) {
    const advice = 'Start the policy service, and read its log. Calls are refused after 60 s.';
    return [found.failed('connections', messageOf(error), advice)];
  }
}
