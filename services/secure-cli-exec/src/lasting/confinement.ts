import { isContainer, allowPrivateFor, sandboxFor, type Snapshot, teamOf } from '#config';

/** They bind what starts later, or how long anything lasts. */
const FOR_LATER = ['env', 'timeout_sec', 'max_output_bytes', 'idle_hours', 'max_age_days'];
/** Outside a container, changing them takes nothing from a process that runs. */
const OF_CONTAINERS = ['memory_mb', 'max_processes', 'cpus', 'image', 'scope', 'setup_command'];

/** What a process is given when it starts and cannot lose, as text to compare. */
export function confinementOf(snapshot: Snapshot, agentId: string): string {
  const config = sandboxFor(snapshot, agentId);
  const ignored = [...FOR_LATER, ...(isContainer(config.backend) ? [] : OF_CONTAINERS)];
  return JSON.stringify([
    Object.entries(config).filter(([key]) => !ignored.includes(key)),
    teamOf(snapshot, agentId)?.name,
    allowPrivateFor(snapshot),
  ]);
}
