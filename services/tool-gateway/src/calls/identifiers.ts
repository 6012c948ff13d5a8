import { type CallContext, Fault, ID_BYTES_MAX } from '#contracts';

const ALLOW_ENTRIES_MAX = 1_000;
/** Postgres refuses NUL, and would store every lone surrogate as the same character. */
const UNSTORABLE = /\0|\p{Surrogate}/u;

export function checkId(field: string, id: string): void {
  if (id === '') return;
  if (id.length * 3 > ID_BYTES_MAX && Buffer.byteLength(id) > ID_BYTES_MAX) {
    throw new Fault('bad_request', `${field} is longer than ${ID_BYTES_MAX} bytes.`);
  }
  if (UNSTORABLE.test(id))
    throw new Fault('bad_request', `${field} holds NUL or a lone surrogate.`);
}

export function requireId(field: string, id: string): void {
  if (id === '') throw new Fault('bad_request', `${field} is required.`);
  checkId(field, id);
}

export function checkContext(context: CallContext): void {
  requireId('context.agent_id', context.agent_id);
  for (const field in context) {
    const value = context[field as keyof CallContext];
    if (typeof value === 'string' && value !== '') checkId(`context.${field}`, value);
  }
  if (context.allow.length > ALLOW_ENTRIES_MAX) {
    throw new Fault('bad_request', `context.allow has more than ${ALLOW_ENTRIES_MAX} entries.`);
  }
  for (const entry of context.allow) checkId('An entry of context.allow', entry);
}
