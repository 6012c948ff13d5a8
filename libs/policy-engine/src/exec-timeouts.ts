import { agentOf, sandboxFor, settingsFor, type Snapshot } from '#config';

export const EXEC_SECONDS_DEFAULT = 60;
export const EXEC_SECONDS_MAX = 3_600;
/** What a call may ask for where no administrator has set a timeout. */
export const ASKED_SECONDS_MAX = 600;

export interface ExecTimeout {
  /** For a call that names none. */
  seconds: number;
  secondsMax: number;
  /** The key that changes both. */
  setting: string;
}

/** Saving refuses a bad value. One that is in force all the same must not stop every command. */
export function usableTimeout(value: unknown): number | undefined {
  const isValid = typeof value === 'number' && Number.isInteger(value) && value >= 1;
  return isValid ? Math.min(value, EXEC_SECONDS_MAX) : undefined;
}

export function localTimeoutFor(snapshot: Snapshot, agentId: string): ExecTimeout {
  const { value, tier } = settingsFor(snapshot, agentId, 'exec');
  const seconds = usableTimeout(value.timeout_seconds) ?? EXEC_SECONDS_DEFAULT;
  const secondsMax = tier === 'default' ? ASKED_SECONDS_MAX : seconds;
  return { seconds, secondsMax, setting: 'settings.exec.timeout_seconds' };
}

export function containerTimeoutFor(snapshot: Snapshot, agentId: string): ExecTimeout {
  const levels = [snapshot.platform, snapshot.config, agentOf(snapshot, agentId)];
  const isSet = levels.some((level) => level?.sandbox.timeout_sec !== undefined);
  const seconds = sandboxFor(snapshot, agentId).timeout_sec;
  return {
    seconds,
    secondsMax: isSet ? seconds : ASKED_SECONDS_MAX,
    setting: 'sandbox.timeout_sec',
  };
}

export function execTimeoutFor(snapshot: Snapshot, agentId: string): ExecTimeout {
  const { backend } = sandboxFor(snapshot, agentId);
  const isLocal = backend === 'landlock' || backend === 'host';
  return (isLocal ? localTimeoutFor : containerTimeoutFor)(snapshot, agentId);
}
