import { type CallContext, Fault, stringifyJson } from '#contracts';
import type { Cipher } from '#event-store';

const NESTING_MAX = 64;

/** JSON with its keys in order, so that a client may serialise a retry differently. */
export function canonical(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return stringifyJson(value ?? null);
  if (depth === NESTING_MAX) {
    throw new Fault(
      'invalid_arguments',
      `The arguments nest more than ${NESTING_MAX} levels deep.`,
    );
  }
  if (Array.isArray(value)) return `[${value.map((item) => canonical(item, depth + 1)).join()}]`;
  const members = Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, item]) => `${JSON.stringify(key)}:${canonical(item, depth + 1)}`);
  return `{${members.join()}}`;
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
