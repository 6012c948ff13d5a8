import {
  type AnswerRequest,
  Fault,
  isJsonObject,
  type JsonObject,
  type Question,
} from '#contracts';
import { compileSchema } from '#tool-kit';
import { checkNesting } from '../fingerprint.ts';
import { ELICITATION, type InputRequest, requestsOf } from './inquiry.ts';

const ACTIONS = ['accept', 'decline', 'cancel'];
/** An answer travels in one message, beside the ids of its call. */
const ANSWER_BYTES_MAX = 512 * 1024;

const wrong = (problem: string): Fault =>
  new Fault('bad_request', `${problem} The call still waits for its answer.`);

/** One response to each request. A form must be filled as its schema says, and gains its defaults. */
export function responsesOf(
  { action, content, responses }: Pick<AnswerRequest, 'action' | 'content' | 'responses'>,
  question: Question,
): JsonObject {
  const requests = requestsOf(question);
  checkNesting(responses ?? content);
  if (!responses && content && requests.length > 1) {
    throw wrong(
      `The question has ${requests.length} requests, so give responses, one for each key.`,
    );
  }
  const checked = Object.fromEntries(
    requests.map(([key, request]) => {
      const given = responses
        ? responses[key]
        : { action: action || (content && 'accept'), content };
      if (!isJsonObject(given)) throw wrong(`responses has nothing for "${key}".`);
      return [key, request.method === ELICITATION ? elicited(given, request) : given];
    }),
  );
  if (Buffer.byteLength(JSON.stringify(checked)) <= ANSWER_BYTES_MAX) return checked;
  throw wrong(`An answer may have ${ANSWER_BYTES_MAX} bytes.`);
}

function elicited({ action, content }: JsonObject, { params }: InputRequest): JsonObject {
  if (!ACTIONS.includes(action as string)) throw wrong('action must be accept, decline or cancel.');
  const schema = params?.requestedSchema;
  if (action !== 'accept' || !isJsonObject(schema)) return { action };
  const given = content ?? {};
  if (!isJsonObject(given)) throw wrong('content must be an object.');
  const fields = Object.entries(isJsonObject(schema.properties) ? schema.properties : {});
  // Only what the form asks for goes to the server.
  const filled = Object.fromEntries(
    fields.flatMap(([name, field]) => {
      const value = Object.hasOwn(given, name)
        ? given[name]
        : (field as JsonObject | null)?.default;
      return value === undefined || value === null ? [] : [[name, value]];
    }),
  );
  const validator = compileSchema(schema, 'mcp');
  if (!validator.ok || validator.value(filled)) return { action, content: filled };
  const [first] = validator.value.errors ?? [];
  throw wrong(`content${first?.instancePath.replaceAll('/', '.')} ${first?.message}.`);
}
