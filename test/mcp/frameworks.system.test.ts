import { createMCPClient } from '@ai-sdk/mcp';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { MCPAdapter } from '@langchain/mcp-adapters';
import { Agent, MCPServerStreamableHttp, Runner, setTracingDisabled, Usage } from '@openai/agents';
import { generateText, stepCountIs } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { AIMessage, createAgent, fakeModel, ToolMessage } from 'langchain';
import { mcpManagerService } from '#services/mcp-manager';
import { type Plane, startPlane } from '#testing';
import { EVERYTHING, stdioServer, untilListed } from './support.ts';

// Real frameworks with scripted models, against a plane that lists only a few bridged tools.

let plane: Plane;
let url: string;
let headers: Record<string, string>;

beforeAll(async () => {
  setTracingDisabled(true);
  Object.assign(process.env, { LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' });
  const acme = {
    agents: { coder: {} },
    tools: { rules: [{ name: 'writes', tools: ['write_file'], verdict: 'ask' }] },
    mcp: { search_threshold: 2 },
    mcp_servers: { old: stdioServer([EVERYTHING]) },
  };
  plane = await startPlane({
    config: { tenants: { acme } },
    env: { TOOLPLANE_MCP_HELD_WAIT_MS: '50' },
    services: [mcpManagerService],
  });
  url = `${plane.gateway.httpUrl}/mcp?agent_id=coder&user_id=u1`;
  headers = { Authorization: `Bearer ${plane.keys.acme!.api_key}` };
  await untilListed(plane.as('acme', 'coder'), 'mcp_old__echo');
});
afterAll(() => plane?.stop());

async function approveNamedIn(text: string) {
  const [, callId] = /call_id is ([\w-]+)/.exec(text)!;
  await plane.http('POST', `/v1/admin/tenants/acme/approvals/${callId}/approve`, { body: {} });
}
const contentOf = async (name: string) =>
  (await plane.as('acme', 'coder', { user_id: 'u1' }).call('read_file', { path: `prod/${name}` }))
    .for_llm;

it('the AI SDK, which lists once, calls what the search finds', async () => {
  const client = await createMCPClient({
    transport: { type: 'http', url, headers },
  });
  const script = [
    ['mcp_tool_search', { query: 'sum of two numbers' }],
    ['mcp_tool_call', { name: 'mcp_old__get-sum', arguments: { a: 20, b: 22 } }],
  ] as const;
  let step = 0;
  const model = new MockLanguageModelV3({
    async doGenerate() {
      const [toolName, args] = script[step++]!;
      return {
        content: [
          { type: 'tool-call', toolCallId: `${step}`, toolName, input: JSON.stringify(args) },
        ],
        finishReason: { unified: 'tool-calls', raw: undefined },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      } as any;
    },
  });
  try {
    const tools = await client.tools();
    expect(Object.keys(tools)).not.toContain('mcp_old__get-sum');
    const { steps } = await generateText({
      model,
      tools,
      prompt: 'Add.',
      stopWhen: stepCountIs(2),
    });
    const [found, sum] = steps.map(({ toolResults }) => JSON.stringify(toolResults[0]?.output));
    expect(found).toContain('mcp_old__get-sum');
    expect(sum).toContain('is 42');
  } finally {
    await client.close();
  }
});

it('OpenAI Agents hears that a call is held, and later gets its outcome', async () => {
  const server = new MCPServerStreamableHttp({
    url,
    requestInit: { headers },
  });
  const request = {
    name: 'write_file',
    arguments: { path: 'prod/agents', content: '#', append: true },
  };
  /** Makes the call, then repeats what it was told. */
  const model: any = {
    async getResponse({ input }) {
      const told =
        Array.isArray(input) && input.find(({ type }) => type === 'function_call_result');
      const item = told
        ? {
            type: 'message',
            role: 'assistant',
            status: 'completed',
            content: [{ type: 'output_text', text: JSON.stringify(told.output) }],
          }
        : {
            type: 'function_call',
            callId: '1',
            name: request.name,
            arguments: JSON.stringify(request.arguments),
          };
      return { usage: new Usage(), output: [item] };
    },
  };
  await server.connect();
  try {
    const agent = new Agent({ name: 'writer', model, mcpServers: [server] });
    const turn = async () =>
      String((await new Runner({ tracingDisabled: true }).run(agent, 'Write.')).finalOutput);
    const held = await turn();
    expect(held).toContain('a person must approve');
    await approveNamedIn(held);
    expect(await turn()).toContain('prod/agents');
    expect(await contentOf('agents')).toBe('#');
  } finally {
    await server.close();
  }
});

it('LangChain calls what the search finds, and gets the outcome of a held call', async () => {
  const adapter = new MCPAdapter({
    servers: { toolplane: { url: `${url}&session_key=chain`, headers } },
  });
  try {
    const tools = await adapter.listTools();
    expect(tools.filter(({ name }) => name.includes('get-sum'))).toEqual([]);
    const turn = async (tool: string, args: object) => {
      const { name } = tools.find((it) => it.name.endsWith(tool))!;
      const model = fakeModel().respondWithTools([{ name, args }]).respond(new AIMessage('Done.'));
      const { messages } = await createAgent({ model, tools }).invoke({ messages: 'Go on.' });
      return JSON.stringify(messages.find((it) => ToolMessage.isInstance(it))?.content);
    };
    expect(await turn('mcp_tool_search', { query: 'sum of two numbers' })).toContain(
      'mcp_old__get-sum',
    );
    const sum = { name: 'mcp_old__get-sum', arguments: '{"a": 20, "b": 22}' };
    expect(await turn('mcp_tool_call', sum)).toContain('is 42');

    const append = { path: 'prod/chain', content: '#', append: true };
    const held = await turn('write_file', append);
    expect(held).toContain('a person must approve');
    await approveNamedIn(held);
    expect(await turn('write_file', append)).toContain('prod/chain');
    expect(await contentOf('chain')).toBe('#');
  } finally {
    await adapter.close();
  }
});
