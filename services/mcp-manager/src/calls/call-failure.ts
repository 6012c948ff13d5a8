import { Fault, isFault, isJsonObject, messageOf } from '#contracts';
import { Interrupted, Undelivered } from '../upstream/delivery-errors.ts';

const INVALID_PARAMS = -32_602;
const RESOURCE_NOT_FOUND = -32_002;
const MISSING_CLIENT_CAPABILITY = -32_021;

/** Reads `code` and not the SDK's classes, so that the SDK is loaded only with a connection. */
export function faultOf(error: unknown, server: string, timeoutSec: number): Fault {
  if (isFault(error)) return error;
  const cause = messageOf(error).replace(/\.$/, '');
  const subject = `The MCP server "${server}"`;
  if (error instanceof Undelivered) {
    const advice = 'Nothing was run. Try again later, or go on without it.';
    return new Fault('unavailable', `${subject} is down: ${cause}. ${advice}`);
  }
  if (error instanceof Interrupted) {
    const advice = 'The call may have taken effect. Check before you repeat it.';
    return new Fault('outcome_unknown', `${subject} was lost during the call: ${cause}. ${advice}`);
  }
  const { code } = error as { code?: unknown };
  if (code === 'REQUEST_TIMEOUT') {
    const advice = 'It was told to stop, but may have done part of the work.';
    const silence = `gave neither an answer nor progress for ${timeoutSec} s`;
    return new Fault('timeout', `${subject} ${silence}. ${advice}`);
  }
  if (code === INVALID_PARAMS || code === RESOURCE_NOT_FOUND) {
    return new Fault('invalid_arguments', `${subject} refused the arguments: ${cause}.`);
  }
  return new Fault('tool_failed', `${subject} failed the call: ${cause}.`);
}

/** What a server says that it needs of a client, such as sampling. */
export function missingCapabilitiesOf(error: unknown): unknown {
  const { code, data } = error as { code?: unknown; data?: unknown };
  const lacksCapability = code === MISSING_CLIENT_CAPABILITY && isJsonObject(data);
  return lacksCapability ? data.requiredCapabilities : undefined;
}
