import { type CallContext, canonicalJson, Fault } from '#contracts';
import type { Cipher } from '#event-store';

const NESTING_MAX = 64;

export function checkNesting(value: unknown, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth === NESTING_MAX) {
    throw new Fault(
      'invalid_arguments',
      `The arguments nest more than ${NESTING_MAX} levels deep.`,
    );
  }
  for (const item of Object.values(value)) checkNesting(item, depth + 1);
}

/** Tells a retry, however serialised, from another call under the same id. Keeps no arguments. */
export function fingerprintOf(
  cipher: Cipher,
  tool: string,
  args: unknown,
  context: CallContext,
): string {
  const who = JSON.stringify([tool, context.agent_id, context.user_id, context.session_key]);
  checkNesting(args);
  return cipher.mark(who + canonicalJson(args ?? {}, 'as-text'));
}
