// The tools that the conformance suite expects a server to have, as an upstream on stdio.
import { setTimeout as delay } from 'node:timers/promises';
import { MissingRequiredClientCapabilityError, Server } from '@modelcontextprotocol/server';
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

const tools = {
  test_simple_text: gives(text('Plain text.')),
  test_image_content: gives(image),
  test_audio_content: gives(audio),
  test_embedded_resource: gives(resource),
  test_multiple_content_types: gives(text('Three parts:'), image, resource),
  test_logging_tool: gives(text('Nothing was logged.')),
  test_streaming_elicitation: gives(text('Nothing was asked.')),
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
  const capabilities = { tools: { listChanged: true } };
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
  return server;
});
