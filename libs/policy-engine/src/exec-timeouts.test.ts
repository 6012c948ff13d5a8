import { expect, it } from '@jest/globals';
import { makeSnapshot } from '#config';
import { execTimeoutFor } from './exec-timeouts.ts';

it.each([
  [{}, 60, 600],
  [{ settings: { exec: { timeout_seconds: 60 } } }, 60, 60],
  [{ settings: { exec: { timeout_seconds: 900 } } }, 900, 900],
  [{ sandbox: { backend: 'docker' } }, 300, 600],
  [{ sandbox: { backend: 'docker', timeout_sec: 30 } }, 30, 30],
])('gives %j a default of %i s, and %i s at most', (level, seconds, secondsMax) => {
  const config = { ...level, agents: { coder: {} } };
  expect(execTimeoutFor(makeSnapshot({ config }), 'coder')).toMatchObject({ seconds, secondsMax });
});
