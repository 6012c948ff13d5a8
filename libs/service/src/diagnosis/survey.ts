import type { Bus } from '#bus';
import {
  Diagnosis,
  type Examination,
  type Finding,
  messageOf,
  SERVICE_NAMES,
  type ServiceName,
} from '#contracts';
import { found } from './finding.ts';

const EXAMINATION_MS_MAX = 20_000;

type Answer = Examination & { service: ServiceName };

/** Asks one replica of every service to examine itself, and compares what they say. */
export async function surveyServices(bus: Bus): Promise<Finding[]> {
  const answers = await Promise.all(SERVICE_NAMES.map((service) => ask(bus, service)));
  const findings = answers.flatMap(({ service, findings: own }) =>
    own.map((finding) => ({ ...finding, services: [service] })),
  );
  return mergeFindings([...findings, ...compareVersions(answers), ...compareVolumes(answers)]);
}

/** What several services found alike is said once. */
export function mergeFindings(findings: Finding[]): Finding[] {
  const merged = new Map<string, Finding>();
  for (const finding of findings) {
    const earlier = merged.get(finding.message)?.services ?? [];
    merged.set(finding.message, { ...finding, services: [...earlier, ...finding.services] });
  }
  return [...merged.values()];
}

async function ask(bus: Bus, service: ServiceName): Promise<Answer> {
  try {
    const options = { to: service, timeoutMs: EXAMINATION_MS_MAX };
    return { service, ...(await bus.request(Diagnosis.examine, {}, options)) };
  } catch (error) {
    const message = `${service} does not answer. ${messageOf(error)}`;
    const advice = `Start it with "toolplane serve ${service}". If it runs, read its /readyz and log.`;
    const findings = [found.failed('connections', message, advice)];
    return { service, version: '', volume_id: '', findings };
  }
}

function groupBy(answers: Answer[], field: 'version' | 'volume_id'): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const { service, [field]: value } of answers) {
    if (value) groups.set(value, [...(groups.get(value) ?? []), service]);
  }
  return groups;
}

function compareVersions(answers: Answer[]): Finding[] {
  const groups = groupBy(answers, 'version');
  const advice = 'The services run different releases. Finish the upgrade.';
  return [...groups].map(([version, services]) => ({
    ...(groups.size > 1
      ? found.warning('versions', `Toolplane ${version}`, advice)
      : found.ok('versions', `Toolplane ${version}`)),
    services,
  }));
}

function compareVolumes(answers: Answer[]): Finding[] {
  const groups = [...groupBy(answers, 'volume_id').values()];
  if (groups.length < 2) return [];
  const sides = groups.map((services) => services.join(', ')).join(' | ');
  const advice = 'Mount one ReadWriteMany volume at TOOLPLANE_WORKSPACE_ROOT in all of them.';
  return [found.failed('volume', `The services see different volumes: ${sides}.`, advice)];
}
