// Drives the built TypeScript client for scenarios.suite.ts. drivers.ts describes the protocol.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { connect, parseExactJson, stringifyJson } from '#client';

const clients = new Map();
const aborts = new Map();
const write = (line) => process.stdout.write(`${stringifyJson(line)}\n`);

function inCamelCase(object = {}) {
  const camel = (name) => name.replace(/_(.)/g, (_match, letter) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [camel(name), value]));
}

function methodsFor(id, plane, params, signal) {
  const { context, answer, outcome, path } = params;
  const emit = (event, data) => write({ id, event, data });
  const options = {
    ...inCamelCase(params),
    signal,
    onPending: (result) => emit('pending', result),
    onInput: answer && ((question) => (emit('input', question), answer)),
  };
  async function handleRun(run, lost) {
    emit('run', run);
    if (outcome.error) throw new Error(outcome.error);
    if (outcome.result) return outcome.result;
    await once(lost, 'abort');
    emit('lost', null);
    return '';
  }
  let failures = params.failures;
  function handleDelivery(delivery) {
    emit('delivery', delivery);
    if (failures-- > 0) throw new Error('The chat is down.');
  }
  return {
    async connect() {
      clients.set(id, await connect({ ...inCamelCase(params), retry: inCamelCase(params.retry) }));
    },
    close: () => plane.close(),
    abort: () => aborts.get(params.id).abort(Object.assign(new Error(), { code: 'aborted' })),
    call: () => plane.call(params.call, context, options),
    batch: () => plane.batch(params.calls, context, options),
    list_tools: () => plane.listTools(context),
    check: () => plane.check(params.call, context),
    get_call: () => plane.getCall(params.call_id, options),
    cancel_call: () => plane.cancelCall(params.call_id),
    answer_call: () => plane.answerCall(params.call_id, answer),
    prompt_files: () => plane.promptFiles(context),
    list_checkpoints: () => plane.listCheckpoints(context),
    restore: () => plane.restore(params.before_call_id, context),
    append_session: () => plane.appendSession(params.request),
    upload: () => plane.upload(path, Buffer.from(params.base64, 'base64'), context),
    download: async () => Buffer.from(await plane.download(path, context)).toString('base64'),
    images: () => plane.view(params.result, context),
    work_runs: () => plane.workRuns(handleRun, options),
    take_turn: () => plane.takeTurn(context, handleRun, options),
    work_deliveries: () => plane.workDeliveries(handleDelivery, options),
  };
}

async function serve({ id, method, client, params }) {
  aborts.set(id, new AbortController());
  try {
    const methods = methodsFor(id, clients.get(client), params, aborts.get(id).signal);
    write({ id, result: (await methods[method]()) ?? null });
  } catch ({ code, message }) {
    write({ id, error: { code, message } });
  }
}

for await (const line of createInterface(process.stdin)) void serve(parseExactJson(line));
process.exit();
