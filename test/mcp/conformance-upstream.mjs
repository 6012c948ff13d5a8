// The tools, resources and prompts that the conformance suite expects a server to have, as an upstream on stdio.
import { setTimeout as delay } from 'node:timers/promises';
import {
  CLIENT_CAPABILITIES_META_KEY,
  MissingRequiredClientCapabilityError,
  ResourceNotFoundError,
  Server,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const text = (value) => ({ type: 'text', text: value });
const bytes = (hex) => Buffer.from(hex, 'hex').toString('base64');
const image = { type: 'image', mimeType: 'image/png', data: bytes('89504e470d0a1a0a0000000d') };
const audio = { type: 'audio', mimeType: 'audio/wav', data: bytes('52494646a400000057415645') };
const resource = {
  type: 'resource',
  resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note.' },
};
const gives = (...content) => ({ run: () => ({ content }) });

const form = (properties, required) => ({
  method: 'elicitation/create',
  params: { message: 'Fill this in.', requestedSchema: { type: 'object', properties, required } },
});
const askFor = (name, type = 'string') => form({ [name]: { type } }, [name]);
const sample = {
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: text('Say something.') }], maxTokens: 20 },
};
const roots = { method: 'roots/list', params: {} };
const titled = ['value1', 'value2'].map((value) => ({ const: value, title: `Title of ${value}` }));
const options = { type: 'string', enum: ['option1', 'option2'] };

/** The next of the rounds of requests, or nothing once the last has been answered. */
function nextRound(rounds, { mcpReq }) {
  const done = Number(mcpReq.requestState() ?? 0);
  if (done === rounds.length) return undefined;
  return { resultType: 'input_required', inputRequests: rounds[done], requestState: `${done + 1}` };
}
const asks = (...rounds) => ({
  run: (context) =>
    nextRound(rounds, context) ?? {
      content: [text(`state-ok ${JSON.stringify(context.mcpReq.inputResponses)}`)],
    },
});
const logs = {
  async run({ mcpReq }) {
    for (const data of ['Begun.', 'Under way.', 'Ended.']) await mcpReq.log('info', data);
    return { content: [text('Logged.')] };
  },
};

const resources = {
  'test://static-text': { mimeType: 'text/plain', text: 'Plain text.' },
  'test://static-binary': { mimeType: 'image/png', blob: image.data },
  'test://watched-resource': { mimeType: 'text/plain', text: 'It changes.' },
  'test://long': { mimeType: 'text/plain', text: 'A line.\n'.repeat(110_000) },
};
const prompts = {
  test_simple_prompt: () => [text('A prompt.')],
  test_prompt_with_arguments: ({ arg1, arg2 }) => [text(`${arg1} and ${arg2}`)],
  test_prompt_with_embedded_resource: () => [resource, text('Read that.')],
  test_prompt_with_image: () => [image, text('Look at that.')],
  test_input_required_result_prompt: () => [text('Asked and answered.')],
};

const tools = {
  test_tool_with_logging: logs,
  test_sampling: asks({ sample }),
  test_elicitation: asks({
    who: form({ username: { type: 'string' }, email: { type: 'string' } }),
  }),
  test_elicitation_sep1034_defaults: asks({
    defaults: form({
      name: { type: 'string', default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
  }),
  test_elicitation_sep1330_enums: asks({
    choices: form({
      untitledSingle: options,
      titledSingle: { type: 'string', oneOf: titled },
      legacyEnum: { type: 'string', enum: ['opt1', 'opt2'], enumNames: ['One', 'Two'] },
      untitledMulti: { type: 'array', items: options },
      titledMulti: { type: 'array', items: { anyOf: titled } },
    }),
  }),
  test_input_required_result_elicitation: asks({ user_name: askFor('name') }),
  test_input_required_result_sampling: asks({ sample }),
  test_input_required_result_list_roots: asks({ roots }),
  test_input_required_result_request_state: asks({ confirm: askFor('ok', 'boolean') }),
  test_input_required_result_tampered_state: asks({ confirm: askFor('ok', 'boolean') }),
  test_input_required_result_multiple_inputs: asks({ user_name: askFor('name'), sample, roots }),
  test_input_required_result_multi_round: asks(
    { step1: askFor('name') },
    { step2: askFor('color') },
  ),
  test_input_required_result_capabilities: {
    run(context) {
      const { elicitation } = context.mcpReq.envelope[CLIENT_CAPABILITIES_META_KEY];
      return asks(elicitation ? { user_name: askFor('name') } : { sample }).run(context);
    },
  },
  change_resource: {
    async run(_context, server) {
      await server.sendResourceUpdated({ uri: 'test://watched-resource' });
      return { content: [text('Changed.')] };
    },
  },
  test_simple_text: gives(text('Plain text.')),
  test_image_content: gives(image),
  test_audio_content: gives(audio),
  test_embedded_resource: gives(resource),
  test_multiple_content_types: gives(text('Three parts:'), image, resource),
  test_logging_tool: logs,
  test_streaming_elicitation: asks({ user_name: askFor('name') }),
  test_error_handling: { run: () => ({ content: [text('It failed.')], isError: true }) },
  test_missing_capability: {
    run() {
      throw new MissingRequiredClientCapabilityError({ requiredCapabilities: { sampling: {} } });
    },
  },
  test_tool_with_progress: {
    async run({ mcpReq }) {
      const { progressToken } = mcpReq._meta;
      for (const progress of [0, 50, 100]) {
        const params = { progressToken, progress, total: 100 };
        await mcpReq.notify({ method: 'notifications/progress', params });
        // Far enough apart that a loaded machine does not merge two reports.
        await delay(300);
      }
      return { content: [text('Done.')] };
    },
  },
  test_trigger_tool_change: {
    async run(_context, server) {
      tools[`added_${Object.keys(tools).length}`] = gives(text('New.'));
      await server.sendToolListChanged();
      return { content: [text('Changed.')] };
    },
  },
  test_custom_headers: {
    ...gives(text('The headers agree.')),
    schema: { properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } },
  },
  json_schema_2020_12_tool: {
    ...gives(text('Valid.')),
    schema: {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      $defs: {
        address: {
          $anchor: 'addressDef',
          type: 'object',
          properties: { street: { type: 'string' }, city: { type: 'string' } },
        },
      },
      properties: {
        name: { type: 'string' },
        address: { $ref: '#/$defs/address' },
        contactMethod: { type: 'string', enum: ['phone', 'email'] },
        phone: { type: 'string' },
        email: { type: 'string' },
      },
      allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
      if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
      // oxlint-disable-next-line unicorn/no-thenable
      then: { required: ['phone'] },
      else: { required: ['email'] },
      additionalProperties: false,
    },
  },
};

serveStdio(() => {
  const capabilities = {
    tools: { listChanged: true },
    resources: { subscribe: true },
    prompts: {},
    completions: {},
    logging: {},
  };
  const server = new Server({ name: 'conformance-upstream', version: '1' }, { capabilities });
  server.setRequestHandler('tools/list', () => ({
    tools: Object.entries(tools).map(([name, { schema }]) => ({
      name,
      description: name.replaceAll('_', ' '),
      inputSchema: { type: 'object', ...schema },
    })),
  }));
  server.setRequestHandler('tools/call', ({ params }, context) =>
    tools[params.name].run(context, server),
  );
  server.setRequestHandler('resources/list', () => ({
    resources: Object.keys(resources).map((uri) => ({
      uri,
      name: uri,
      description: 'A resource.',
    })),
  }));
  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: [{ uriTemplate: 'test://template/{id}/data', name: 'data' }],
  }));
  server.setRequestHandler('resources/read', ({ params: { uri } }) => {
    const body = uri.startsWith('test://template/') ? { text: `Data of ${uri}` } : resources[uri];
    if (!body) throw new ResourceNotFoundError(uri);
    return { contents: [{ uri, ...body }] };
  });
  server.setRequestHandler('prompts/list', () => ({
    prompts: Object.keys(prompts).map((name) => ({ name, description: name.replaceAll('_', ' ') })),
  }));
  server.setRequestHandler(
    'prompts/get',
    ({ params: { name, arguments: given = {} } }, context) => {
      const rounds = name.includes('input_required') ? [{ user_context: askFor('context') }] : [];
      const messages = prompts[name](given).map((content) => ({ role: 'user', content }));
      return nextRound(rounds, context) ?? { messages };
    },
  );
  server.setRequestHandler('completion/complete', ({ params: { argument } }) => ({
    completion: { values: [`${argument.value}-completed`] },
  }));
  return server;
});
