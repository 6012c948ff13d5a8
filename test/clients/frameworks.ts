import { createOpenAI } from '@ai-sdk/openai';
import { Command, MemorySaver } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';
import { Agent, OpenAIProvider, Runner, RunState } from '@openai/agents';
import { generateText, stepCountIs } from 'ai';
import { createAgent } from 'langchain';
import { aiSdkTools } from '../../clients/typescript/src/adapters/ai-sdk.adapter.ts';
import { langChainTools } from '../../clients/typescript/src/adapters/langchain.adapter.ts';
import { openAiAgentsTools } from '../../clients/typescript/src/adapters/openai-agents.adapter.ts';

export interface Setting {
  /** The arguments of an adapter. */
  using: Parameters<typeof aiSdkTools>;
  baseURL: string;
  /** Chat Completions, in place of the Responses API. */
  isChat?: boolean;
  signal?: AbortSignal;
}

/** An answer, or a pause. Resuming builds all anew from what was saved, as another process would. */
export interface Turn {
  answer?: string;
  resume?: (approved: boolean) => Promise<Turn>;
}

const apiKey = 'none';
const copyOf = (value: unknown) => JSON.parse(JSON.stringify(value));

export const aiSdkModel = (baseURL: string, isChat = false) =>
  createOpenAI({ baseURL, apiKey })[isChat ? 'chat' : 'responses']('gpt-5');

export const langChainModel = (baseURL: string, isChat = false) =>
  new ChatOpenAI({ model: 'gpt-5', apiKey, useResponsesApi: !isChat, configuration: { baseURL } });

export const agentsRunner = (baseURL: string, isChat = false) =>
  new Runner({ modelProvider: new OpenAIProvider({ baseURL, apiKey, useResponses: !isChat }) });

async function aiSdk(setting: Setting, messages: any[]): Promise<Turn> {
  const { text, content, response } = await generateText({
    model: aiSdkModel(setting.baseURL, setting.isChat),
    ...(await aiSdkTools(...setting.using)),
    messages,
    stopWhen: stepCountIs(9),
    abortSignal: setting.signal,
  });
  const asked = content.filter((part) => part.type === 'tool-approval-request');
  if (asked.length === 0) return { answer: text };
  const type = 'tool-approval-response';
  return {
    resume(approved) {
      const decisions = asked.map(({ approvalId }) => ({ type, approvalId, approved }));
      const decided = { role: 'tool', content: decisions };
      return aiSdk(setting, copyOf([...messages, ...response.messages, decided]));
    },
  };
}

async function openAiAgents(setting: Setting, inputFor: (agent: Agent) => any): Promise<Turn> {
  const tools = await openAiAgentsTools(...setting.using);
  const agent = new Agent({ name: 'coder', model: 'gpt-5', tools });
  const { signal } = setting;
  const result = await agentsRunner(setting.baseURL, setting.isChat).run(
    agent,
    await inputFor(agent),
    { signal },
  );
  if (result.interruptions.length === 0) return { answer: result.finalOutput };
  const saved = result.state.toString();
  return {
    resume: (approved) =>
      openAiAgents(setting, async (next) => {
        const state = await RunState.fromString(next, saved);
        for (const item of state.getInterruptions()) state[approved ? 'approve' : 'reject'](item);
        return state;
      }),
  };
}

async function langChain(setting: Setting, input: any, checkpointer: MemorySaver): Promise<Turn> {
  const tools = await langChainTools(...setting.using);
  const agent = createAgent({
    model: langChainModel(setting.baseURL, setting.isChat),
    tools,
    checkpointer,
  });
  const config = { configurable: { thread_id: 'thread' }, signal: setting.signal };
  const { messages, __interrupt__: asked } = await agent.invoke(input, config);
  if (!asked?.length) return { answer: messages.at(-1)!.text };
  return {
    resume(approved) {
      const decisions = [{ type: approved ? 'approve' : 'reject' }];
      const resume = Object.fromEntries(asked.map(({ id }) => [id, { decisions }]));
      return langChain(setting, new Command({ resume }), checkpointer);
    },
  };
}

/** Each takes one turn with no history, in which nothing but Toolplane tells two turns apart. */
export const FRAMEWORKS: Record<string, (setting: Setting, prompt: string) => Promise<Turn>> = {
  'the AI SDK': (setting, content) => aiSdk(setting, [{ role: 'user', content }]),
  'OpenAI Agents': (setting, prompt) => openAiAgents(setting, () => prompt),
  LangChain: (setting, messages) => langChain(setting, { messages }, new MemorySaver()),
};
