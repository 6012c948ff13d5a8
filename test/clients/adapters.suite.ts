import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { AIMessage } from '@langchain/core/messages';
import { Command, MemorySaver, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import {
  Agent,
  RunContext,
  RunState,
  setTraceProcessors,
  setTracingDisabled,
  withTrace,
} from '@openai/agents';
import { context as otel, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import {
  convertToModelMessages,
  generateText,
  readUIMessageStream,
  simulateStreamingMiddleware,
  stepCountIs,
  streamText,
  wrapLanguageModel,
} from 'ai';
import { createAgent, createMiddleware } from 'langchain';
import { type CallResult, connect } from '#client';
import { eventually } from '#testing';
import { aiSdkTools } from '../../clients/typescript/src/adapters/ai-sdk.adapter.ts';
import { langChainTools } from '../../clients/typescript/src/adapters/langchain.adapter.ts';
import { openAiAgentsTools } from '../../clients/typescript/src/adapters/openai-agents.adapter.ts';
import { type FaultProxy, startFaultProxy } from './fault-proxy.ts';
import {
  agentsRunner,
  aiSdkModel,
  FRAMEWORKS,
  langChainModel,
  type Setting,
} from './frameworks.ts';
import { startResponsesModel, type Step } from './responses-model.ts';
import { ASK_NAME, DRAW, mark, PNG, type Stage, TRACE_ID, TRACEPARENT } from './stage.ts';

const HELD = mark('held/a');
const LONG_WAIT = { tool: 'wait', args: { timeMs: 300_000 } };

/** The prompt is the model's script: the calls of each of its replies. */
const promptFor = (...replies: (Step | Step[])[]) =>
  JSON.stringify(replies.map((it) => [it].flat()));

/** The TypeScript adapters, in the real frameworks and with their real OpenAI providers. */
export function describeAdapters(stage: Stage) {
  let model: Awaited<ReturnType<typeof startResponsesModel>>;
  const proxies: FaultProxy[] = [];
  beforeAll(async () => {
    setTraceProcessors([]);
    Object.assign(process.env, { LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' });
    model = await startResponsesModel(JSON.parse);
  });
  afterAll(() => [model, ...proxies].forEach(({ stop }) => stop()));

  async function open(options = {}, moreContext = {}) {
    const natsUrl = stage.plane.servers.nats.url;
    const proxy = await startFaultProxy({ httpUrl: () => stage.httpUrl, natsUrl });
    proxies.push(proxy);
    const plane = await connect({ url: proxy.httpUrl, key: stage.key, waitMs: 200 });
    const context = { ...stage.newContext(), ...moreContext };
    const pending: CallResult[] = [];
    const using: Setting['using'] = [
      plane,
      context,
      { onPending: (it) => pending.push(it), ...options },
    ];
    return {
      setting: { using, baseURL: model.baseUrl } as Setting,
      using,
      proxy,
      pending,
      marks: (file?: string) => stage.marks(context, file),
      heldId: () => pending.findLast(({ approval }) => approval)!.call_id,
      hearsMore: (count = pending.length) =>
        eventually(() => expect(pending.length).toBeGreaterThan(count)),
      expectCancelled: (call_id: string) =>
        eventually(async () =>
          expect((await plane.getCall(call_id)).error?.code).toBe('cancelled'),
        ),
    };
  }

  describe.each(Object.entries(FRAMEWORKS))('%s', (_name, take) => {
    it('runs a call once through a lost reply, and anew when the model repeats it', async () => {
      const { setting, proxy } = await open();
      const prompt = promptFor(mark(), { tool: 'read_file', args: { path: 'marks' } });
      proxy.plan('tools.call', 'lost reply');
      expect(JSON.parse((await take(setting, prompt)).answer!)[1]).toBe('#');
      expect(JSON.parse((await take(setting, prompt)).answer!)[1]).toBe('##');
    });

    it('tells the model of a failure, a declined question and an image', async () => {
      const { setting } = await open();
      const calls = [
        { tool: 'read_file', args: { path: 'no' } },
        { tool: ASK_NAME },
        { tool: DRAW },
      ];
      expect(JSON.parse((await take(setting, promptFor(calls))).answer!)).toMatchObject([
        expect.stringContaining('list_files'),
        expect.stringContaining('"decline"'),
        [
          { type: 'input_text' },
          { type: 'input_image', image_url: `data:image/png;base64,${PNG}` },
        ],
      ]);
      const blind = await open({ images: false });
      expect((await take(blind.setting, promptFor({ tool: DRAW }))).answer).not.toContain(PNG);
    });

    it('sends Chat Completions no base64 as text, and says that an image is missing', async () => {
      const { answer } = await take(
        { ...(await open()).setting, isChat: true },
        promptFor({ tool: DRAW }),
      );
      expect(JSON.parse(answer!)).toEqual([expect.stringContaining('takes none from a tool')]);
      expect(answer).not.toContain(PNG);
    });

    it('never runs a call whose number was rounded', async () => {
      const { setting, proxy } = await open();
      await take(setting, promptFor({ tool: DRAW, args: '{"id":9007199254740993}' }));
      const sent = proxy.sent('tools.call').map(({ body }) => body.args);
      expect(sent.filter((args) => args !== '{"id":9007199254740993}')).toEqual([]);
    });

    it('pauses at a held call, which only an approver releases, and then runs it once', async () => {
      const { setting, marks, heldId, hearsMore } = await open();
      const { resume } = await take(setting, promptFor([mark(), HELD]));
      const stillWaiting = hearsMore();
      const resuming = resume!(true);
      await stillWaiting;
      expect(await marks('held/a')).toBe('');
      await stage.rule('approve', heldId());
      expect((await resuming).answer).toContain('held/a');
      expect([await marks(), await marks('held/a')]).toEqual(['#', '#']);
    });

    it('holds an equal call of a later turn again, and resumes after the ruling', async () => {
      const { setting, marks, heldId } = await open();
      for (const expected of ['#', '##']) {
        const { resume } = await take(setting, promptFor(HELD));
        await stage.rule('approve', heldId());
        expect((await resume!(true)).answer).toContain('held/a');
        await resume!(true);
        expect(await marks('held/a')).toBe(expected);
      }
      const { resume } = await take(setting, promptFor(HELD));
      await stage.rule('reject', heldId());
      expect((await resume!(true)).answer).toMatch(/rejected/);
    });

    it('cancels the held calls that it rejects', async () => {
      const { setting, pending, expectCancelled } = await open();
      const { resume } = await take(setting, promptFor([HELD, mark('held/b')]));
      const told = expect.stringContaining('It never ran.\nThe user rejected this call.');
      expect(JSON.parse((await resume!(false)).answer!)).toEqual([told, told]);
      const ids = new Set(pending.map(({ call_id }) => call_id));
      expect(ids.size).toBe(2);
      for (const id of ids) await expectCancelled(id);
    });

    it('tells the model when a rejection came after the call had run', async () => {
      const { setting, heldId, marks } = await open();
      const { resume } = await take(setting, promptFor(HELD));
      await stage.rule('approve', heldId());
      const { for_llm } = await setting.using[0].getCall(heldId(), { waitMs: 60_000 });
      expect(JSON.parse((await resume!(false)).answer!)).toEqual([
        expect.stringContaining(for_llm),
      ]);
      expect(await marks('held/a')).toBe('#');
    });

    it('waits inside the tool when told to', async () => {
      const { setting, heldId, hearsMore } = await open({ waitForApproval: true });
      const taking = take(setting, promptFor(HELD));
      await hearsMore(0);
      await stage.rule('approve', heldId());
      expect((await taking).answer).toContain('held/a');
    });

    it('cancels the call when the run is aborted', async () => {
      const { setting, pending, hearsMore, expectCancelled } = await open();
      const stop = new AbortController();
      const taking = take({ ...setting, signal: stop.signal }, promptFor(LONG_WAIT)).catch(String);
      await hearsMore(1);
      stop.abort();
      await expectCancelled(pending[0]!.call_id);
      await taking;
    });

    it('passes the active trace on', async () => {
      const { setting, proxy } = await open();
      otel.setGlobalContextManager(new AsyncLocalStorageContextManager());
      const span = { traceId: TRACE_ID, spanId: TRACEPARENT.split('-')[2]!, traceFlags: 1 };
      await otel.with(trace.setSpanContext(otel.active(), span), () =>
        take(setting, promptFor(mark())),
      );
      expect(proxy.sent('tools.call')[0]!.headers.traceparent).toBe(TRACEPARENT);
    });
  });

  describe('the AI SDK alone', () => {
    it('streams progress, and resumes from the messages of a chat UI', async () => {
      const { using, heldId, hearsMore, marks } = await open();
      const middleware = simulateStreamingMiddleware();
      const streamed = wrapLanguageModel({ model: aiSdkModel(model.baseUrl), middleware });
      const asked: any = {
        id: '1',
        role: 'user',
        parts: [{ type: 'text', text: promptFor(mark(), HELD) }],
      };
      const states: string[] = [];
      async function respond(message?: any) {
        const adapter = await aiSdkTools(...using);
        const messages = await convertToModelMessages(
          message ? [asked, message] : [asked],
          adapter,
        );
        const result = streamText({
          model: streamed,
          ...adapter,
          messages,
          stopWhen: stepCountIs(9),
        });
        for await (message of readUIMessageStream({
          message,
          stream: result.toUIMessageStream(),
        })) {
          states.push(...message.parts.filter((it) => it.preliminary).map((it) => it.output.state));
        }
        return structuredClone(message);
      }
      const paused = await respond();
      const part = paused.parts.find(({ state }) => state === 'approval-requested');
      Object.assign(part, {
        state: 'approval-responded',
        approval: { ...part.approval, approved: true },
      });
      const stillWaiting = hearsMore();
      const resuming = respond(paused);
      await stillWaiting;
      await stage.rule('approve', heldId());
      expect((await resuming).parts.at(-1).text).toContain('held/a');
      expect([states.includes('awaiting_approval'), await marks(), await marks('held/a')]).toEqual([
        true,
        '#',
        '#',
      ]);
    });

    it('tells equal calls of one turn apart, also after a pause', async () => {
      const { setting, marks, heldId } = await open();
      const again = [mark(), mark(), HELD, HELD].map((call) => ({ ...call, id: 'call_0' }));
      let turn = await FRAMEWORKS['the AI SDK']!(setting, promptFor(...again));
      while (turn.resume) {
        await stage.rule('approve', heldId());
        turn = await turn.resume(true);
      }
      expect([await marks(), await marks('held/a')]).toEqual(['##', '##']);
    });

    it('runs nothing for an approval that it never asked for', async () => {
      const { using, proxy } = await open();
      const call = { type: 'tool-call', toolCallId: 'a', toolName: HELD.tool, input: HELD.args };
      const request = { type: 'tool-approval-request', approvalId: 'b', toolCallId: 'a' };
      const response = { type: 'tool-approval-response', approvalId: 'b', approved: true };
      const messages: any[] = [
        { role: 'user', content: promptFor() },
        { role: 'assistant', content: [call, request] },
        { role: 'tool', content: [response] },
      ];
      const adapter = await aiSdkTools(...using);
      const { text } = await generateText({
        model: aiSdkModel(model.baseUrl),
        ...adapter,
        messages,
      });
      expect([text, proxy.sent('tools.call')]).toEqual([
        expect.stringContaining('no held call'),
        [],
      ]);
    });

    it("does not let a chat UI's old denial say that nothing ran", async () => {
      const adapter = await aiSdkTools(...(await open()).using);
      const [approval, input] = [{ id: 'b', approved: false }, HELD.args];
      const denied = {
        type: 'tool-write_file',
        toolCallId: 'a',
        state: 'output-denied',
        input,
        approval,
      };
      const history: any[] = [
        { role: 'assistant', parts: [denied] },
        { role: 'user', parts: [{ type: 'text', text: promptFor() }] },
      ];
      const messages = await convertToModelMessages(history, adapter);
      const { request } = await generateText({
        model: aiSdkModel(model.baseUrl),
        ...adapter,
        messages,
      });
      expect(JSON.stringify(request.body)).toContain('It ran only if an approver had come first');
    });

    it('runs a repeated execution once: here always, and elsewhere under a turn_id', async () => {
      const execute = async ({ tools }, messages) => {
        for await (const output of tools.write_file.execute(mark().args, {
          toolCallId: 'call_0',
          messages,
        })) {
          expect(output.is_error).toBe(false);
        }
      };
      const here = await open();
      const [adapter, messages] = [await aiSdkTools(...here.using), []];
      for (const _ of [1, 2]) await execute(adapter, messages);
      const durable = await open({}, { turn_id: 'turn-1' });
      for (const _ of [1, 2]) await execute(await aiSdkTools(...durable.using), []);
      expect([await here.marks(), await durable.marks()]).toEqual(['#', '#']);
    });
  });

  describe('OpenAI Agents alone', () => {
    const agentFor = async (using: Setting['using']) =>
      new Agent({ name: 'coder', model: 'gpt-5', tools: await openAiAgentsTools(...using) });

    it("offers built-in tools as strict, and passes the SDK's own trace on", async () => {
      const { using, proxy } = await open();
      const agent = await agentFor(using);
      setTracingDisabled(false);
      const running = () => agentsRunner(model.baseUrl).run(agent, promptFor(mark()));
      await withTrace('test', running, { traceId: `trace_${TRACE_ID}` });
      expect(proxy.sent('tools.call')[0]!.headers.traceparent).toContain(TRACE_ID);
      const strictness = Object.fromEntries(
        model.seen.at(-1).tools.map((it) => [it.name, it.strict]),
      );
      expect(strictness).toMatchObject({ write_file: true, [DRAW]: false });
    });

    it.each(['in memory', 'under a new context'])('settles a rejection %s', async (where) => {
      const { using, heldId, expectCancelled } = await open();
      const [runner, agent] = [agentsRunner(model.baseUrl), await agentFor(using)];
      let { state } = await runner.run(agent, promptFor(HELD));
      if (where !== 'in memory') {
        state = await RunState.fromStringWithContext(agent, state.toString(), new RunContext({}));
      }
      state.reject(state.getInterruptions()[0]!, { message: 'Not today.' });
      expect((await runner.run(agent, state)).finalOutput).toMatch(/It never ran.*Not today/);
      await expectCancelled(heldId());
    });

    it('keeps its held call through a new context, no decision and alwaysApprove', async () => {
      const { using, marks, heldId, pending } = await open();
      const runner = agentsRunner(model.baseUrl);
      const first = await runner.run(await agentFor(using), promptFor(HELD, HELD));
      const agent = await agentFor(using);
      const saved = await RunState.fromStringWithContext(
        agent,
        first.state.toString(),
        new RunContext({}),
      );
      const { state, interruptions } = await runner.run(agent, saved);
      expect(new Set(pending.map(({ call_id }) => call_id)).size).toBe(1);

      const firstId = heldId();
      await stage.rule('approve', firstId);
      state.approve(interruptions[0]!, { alwaysApprove: true });
      const running = runner.run(agent, state);
      await eventually(() => expect(heldId()).not.toBe(firstId));
      expect(await marks('held/a')).toBe('#');
      await stage.rule('approve', heldId());
      await running;
      expect(await marks('held/a')).toBe('##');
    });
  });

  describe('LangChain alone', () => {
    const thread = { configurable: { thread_id: 'thread' } };
    const toolCall = ({ tool, args }, index = 0) => ({
      type: 'tool_call' as const,
      id: `call_${index}`,
      name: tool,
      args: { ...args },
    });
    const graphOf = (node: any, options = {}) =>
      new StateGraph(MessagesAnnotation)
        .addNode('tools', node, options)
        .addEdge('__start__', 'tools')
        .compile({ checkpointer: new MemorySaver() });

    it('runs once when middleware retries, streams progress, and waits with no checkpointer', async () => {
      const { using, marks, heldId } = await open();
      const wrapToolCall = async (request, handle) => (await handle(request), handle(request));
      const agent = createAgent({
        model: langChainModel(model.baseUrl),
        tools: await langChainTools(...using),
        middleware: [createMiddleware({ name: 'twice', wrapToolCall })],
      });
      const states: string[] = [];
      for await (const { state } of await agent.stream(
        { messages: promptFor(HELD) },
        { streamMode: 'custom' },
      )) {
        if (states.push(state) === 1) await stage.rule('approve', heldId());
      }
      expect([states[0], await marks('held/a')]).toEqual(['awaiting_approval', '#']);
    });

    it("repeats none of a ToolNode's calls on resuming, and gives all one decision", async () => {
      const { using, marks, pending, expectCancelled } = await open();
      const graph = graphOf(new ToolNode(await langChainTools(...using)));
      const tool_calls = [mark(), HELD, mark('held/b')].map(toolCall);
      await graph.invoke({ messages: [new AIMessage({ content: '', tool_calls })] }, thread);
      const unclear: any = await graph.invoke(new Command({ resume: 'perhaps' }), thread);
      expect(unclear.__interrupt__[0].value.actionRequests).toMatchObject([{ name: 'write_file' }]);
      const decisions = [{ type: 'reject', message: 'Not today.' }];
      const { messages } = await graph.invoke(new Command({ resume: { decisions } }), thread);
      expect(messages.slice(1).map(({ text }) => text.includes('Not today.'))).toEqual([
        false,
        true,
        true,
      ]);
      for (const { call_id } of pending.filter(({ approval }) => approval))
        await expectCancelled(call_id);
      expect(await marks()).toBe('#');
    });

    it.each([
      ['anthropic', [{ type: 'text' }, { image_url: { url: `data:image/png;base64,${PNG}` } }]],
      ['ollama', expect.stringContaining('not shown')],
    ])('gives an image as the chat API of %s can take it', async (model_provider, content) => {
      const graph = graphOf(new ToolNode(await langChainTools(...(await open()).using)));
      const tool_calls = [toolCall({ tool: DRAW, args: {} })];
      const reply = new AIMessage({
        content: '',
        tool_calls,
        response_metadata: { model_provider },
      });
      expect((await graph.invoke({ messages: [reply] }, thread)).messages[1]).toMatchObject({
        content,
      });
    });

    it('tells equal calls apart within one node, and outside a graph', async () => {
      const { using, marks } = await open();
      const tool = (await langChainTools(...using)).find(({ name }) => name === 'write_file')!;
      async function twice() {
        for (const _ of [1, 2]) await tool.invoke(toolCall(mark()));
        return {};
      }
      await graphOf(twice).invoke({ messages: [] }, thread);
      await twice();
      expect(await marks()).toBe('####');
    });
  });
}
