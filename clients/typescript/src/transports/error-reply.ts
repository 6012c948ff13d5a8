import { callErrorShape, decode, ERROR_CODES, Fault, isJsonObject } from '../wire/index.ts';

/** A reply that has an error and no state turns the request away: it is no call's outcome. */
export function throwIfRefused(reply: unknown): void {
  if (!isJsonObject(reply) || !isJsonObject(reply.error) || reply.state) return;
  const { code, message, retry_after_ms } = decode(callErrorShape, reply.error);
  const known = ERROR_CODES.find((candidate) => candidate === code);
  throw new Fault(known ?? 'tool_failed', message, retry_after_ms);
}
