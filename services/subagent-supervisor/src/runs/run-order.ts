import { Fault, RUN_SESSION_PREFIX, type RunQueued } from '#contracts';
import type { Cipher } from '#event-store';
import { encodedBytes } from '#tool-kit';
import { ownerOf, sessionOf } from '../sessions/scope.ts';
import type { Brief, RunOrder } from './run.types.ts';

/** Leaves room for the rest of a claim's reply, which must always fit in one message. */
const MESSAGE_BYTES_MAX = 512 * 1024;
const ITERATIONS = 20;
const RETRIES = 2;

export function briefOf(id: string, order: RunOrder): Brief {
  const { kind, message, label = '', model = '', media = [], origins = [], parent } = order;
  if (encodedBytes(message) > MESSAGE_BYTES_MAX) {
    const limit = `A run's message is at most ${MESSAGE_BYTES_MAX} bytes.`;
    throw new Fault('too_large', `${limit} Put the material in a file, and name the file.`);
  }
  const keepsSession = kind === 'turn' || kind === 'result';
  const context = {
    ...order.context,
    session_key: order.context.session_key || (keepsSession ? '' : RUN_SESSION_PREFIX + id),
    run_id: id,
    turn_id: (kind === 'turn' && order.context.turn_id) || id,
  };
  const { keyId, team } = order;
  return { context, message, label, model, media, origins, parent, keyId, team };
}

/** The part of an order that is published and never erased. */
export function metadataOf(
  order: RunOrder,
  { context, parent }: Brief,
  { cipher, position, nowMs }: { cipher: Cipher; position: number; nowMs: number },
): RunQueued {
  return {
    kind: order.kind,
    agent_id: context.agent_id,
    session: sessionOf(cipher, context),
    owner: ownerOf(cipher, context),
    person: cipher.person(context.user_id),
    position,
    reference: order.reference ?? '',
    parent_run_id: parent?.runId ?? '',
    parent_agent_id: parent?.context.agent_id ?? '',
    parent_session: parent ? sessionOf(cipher, parent.context) : '',
    reports: order.reports ?? false,
    depth: order.depth ?? 0,
    delegators: order.delegators ?? [],
    max_iterations: order.maxIterations ?? ITERATIONS,
    max_retries: order.maxRetries ?? RETRIES,
    retry_delay_ms: order.retryDelayMs,
    deadline_ms: order.timeoutMs ? nowMs + Math.ceil(order.timeoutMs) : undefined,
    archive_after_ms: Math.ceil(order.archiveAfterMs ?? 0),
    at_ms: nowMs,
  };
}
