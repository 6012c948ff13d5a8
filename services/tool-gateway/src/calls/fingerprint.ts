import { type CallContext, canonicalJson, Fault } from '#contracts';
import type { Cipher } from '#event-store';

const NESTING_MAX = 64;

function checkNesting(value: unknown, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth === NESTING_MAX) {
    throw new Fault(
      'invalid_arguments',
      `The arguments nest more than ${NESTING_MAX} levels deep.`,
    );
  }
  for (const item of Object.values(value)) checkNesting(item, depth + 1);
}

/** With its keys in order, so that a client may serialise a retry differently. */
export function canonical(args: unknown): string {
  checkNesting(args);
  return canonicalJson(args, 'as-text');
}

/** Tells a retry from another call under the same id, without keeping the arguments. */
export function fingerprintOf(
  cipher: Cipher,
  tool: string,
  args: unknown,
  context: CallContext,
): string {
  const who = JSON.stringify([tool, context.agent_id, context.user_id, context.session_key]);
  return cipher.mark(who + canonical(args ?? {}));
}
