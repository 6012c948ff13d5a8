import { expect, it } from '@jest/globals';

interface Door {
  url: string;
  key: string;
  approve: (callId: string) => Promise<unknown>;
  contentOf: (name: string) => Promise<string>;
}

/** Real frameworks with scripted models, against a plane that lists only a few bridged tools. */
export function frameworkTests(door: () => Door): void {
  it('the AI SDK, which lists once, calls what the search finds', async () => {
    const { generateText, stepCountIs } = await import('ai');
    const { MockLanguageModelV3 } = await import('ai/test');
    const { createMCPClient } = await import('@ai-sdk/mcp');
    const { url, key } = door();
    const client = await createMCPClient({
      transport: { type: 'http', url, headers: { Authorization: `Bearer ${key}` } },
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
    const { Agent, MCPServerStreamableHttp, Runner, setTracingDisabled, Usage } =
      await import('@openai/agents');
    setTracingDisabled(true);
    const { url, key, approve, contentOf } = door();
    const server = new MCPServerStreamableHttp({
      url,
      requestInit: { headers: { Authorization: `Bearer ${key}` } },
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
      await approve(/call_id is ([\w-]+)/.exec(held)![1]!);
      expect(await turn()).toContain('prod/agents');
      expect(await contentOf('agents')).toBe('#');
    } finally {
      await server.close();
    }
  });
}
