import { ERROR_CODES } from '#contracts';

const FAILURES: readonly string[] = [
  'tool_failed',
  'timeout',
  'cancelled',
  'unavailable',
  'outcome_unknown',
  'not_found',
  'internal',
];

/** A refusal is Toolplane saying no. A failure is a call that was let through and went wrong. */
export const OUTCOME_GROUPS = {
  error: ERROR_CODES,
  failed: FAILURES,
  refused: ERROR_CODES.filter((code) => !FAILURES.includes(code)),
} satisfies Record<string, readonly string[]>;

/** These say nothing of how long a tool takes: it never ran, or was not let finish. */
export const UNTIMED_OUTCOMES: readonly string[] = [...OUTCOME_GROUPS.refused, 'cancelled'];

export const outcomesNamed = (name: string): readonly string[] =>
  new Map(Object.entries(OUTCOME_GROUPS)).get(name) ?? [name];
