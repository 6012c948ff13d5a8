import { randomFillSync } from 'node:crypto';
import {
  type DecisionStep,
  isJsonObject,
  parseMessage,
  stringifyAndKeep,
  stringifyJson,
} from '#contracts';
import type { CallEvent } from './call.decider.ts';

const SALT_BYTES = 16;

/** The only step of most calls. A start that is stored without steps had this one. */
const PLAIN_STEP: DecisionStep = {
  step: 'verdict',
  effect: 'allow',
  detail: 'Nothing refuses this call.',
  source: [],
};

const salts = Buffer.alloc(256 * SALT_BYTES);
let saltsUsed = salts.length;

function newSalt(): string {
  if (saltsUsed === salts.length) {
    randomFillSync(salts);
    saltsUsed = 0;
  }
  return salts.toString('base64url', saltsUsed, (saltsUsed += SALT_BYTES));
}

const isPlain = ({ step, effect, detail, source }: DecisionStep): boolean =>
  step === PLAIN_STEP.step &&
  effect === PLAIN_STEP.effect &&
  detail === PLAIN_STEP.detail &&
  source.length === 0;

/** The payload's JSON, without its opening brace. */
function membersOf({ type, payload }: CallEvent): string {
  if (type === 'finished' && payload) {
    const changes = payload.changes ? `,"changes":${stringifyJson(payload.changes)}` : '';
    return `"result":${stringifyAndKeep(payload.result)}${changes}}`;
  }
  const hasPlainStep = type === 'started' && payload?.steps.length === 1;
  const isShortened = hasPlainStep && payload.steps.every(isPlain);
  return stringifyJson(isShortened ? { ...payload, steps: undefined } : payload).slice(1);
}

/** The salt is erased with the payload, after which the digest cannot confirm a guess. */
export const writePayload = (event: CallEvent): string | null =>
  event.payload ? `{"salt":"${newSalt()}",${membersOf(event)}` : null;

/** Takes the event's type as it is stored. */
export function readPayload(text: string, type: string): unknown {
  const payload = parseMessage(text);
  if (type === 'call.started' && isJsonObject(payload)) payload.steps ??= [PLAIN_STEP];
  return payload;
}
