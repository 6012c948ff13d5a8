import { type Command, Option } from 'commander';
import { Api, clientCommand, type ClientOptions } from '../support/api.ts';
import { wholeNumber } from '../support/options.ts';
import { print, printable, printJson } from '../support/output.ts';

const LEASE_MS_MAX = 600_000;

interface AgentOptions extends ClientOptions {
  baseUrl: string;
  model?: string;
  agent: string;
  user: string;
  session?: string;
  work?: boolean;
  only?: string[];
  leaseMs?: number;
}

async function runAgent(options: AgentOptions): Promise<void> {
  const { baseUrl, model, agent, user, session = `terminal:${agent}:${user}` } = options;
  if (!model) throw new Error('Name a model with --model, or set OPENAI_MODEL.');
  if (!/^https?:\/\//.test(baseUrl))
    throw new Error('--base-url must start with http:// or https://.');
  const [{ connect }, { runAgentLoop }, { stopRequested }] = await Promise.all([
    import('#client'),
    import('#apps/agent-loop'),
    import('../support/process-life.ts'),
  ]);
  const { url, key, tenant } = await Api.connect(options);
  const stopping = new AbortController();
  void stopRequested().then(() => stopping.abort());
  await runAgentLoop({
    plane: await connect({ url, key, tenant }),
    endpoint: { baseUrl, model, apiKey: process.env.OPENAI_API_KEY },
    chatAs: options.work ? undefined : { agent_id: agent, user_id: user, session_key: session },
    agentIds: options.only,
    leaseMs: options.leaseMs,
    say: (text) => (options.json ? printJson({ text }) : print(text)),
    note: (text) => console.error(`· ${printable(text)}`),
    signal: stopping.signal,
  });
}

export function registerAgent(program: Command): void {
  clientCommand(
    program,
    'agent',
    'chat with an agent and work its runs, using any OpenAI-style model',
  )
    .addOption(
      new Option('--base-url <url>', "the model's API; its key is read from OPENAI_API_KEY")
        .env('OPENAI_BASE_URL')
        .default('https://api.openai.com/v1'),
    )
    .addOption(new Option('--model <name>', 'the model').env('OPENAI_MODEL'))
    .option('--agent <id>', 'the agent to chat with', 'default')
    .option('--user <id>', 'the user who chats', 'local')
    .option('--session <key>', 'the session (default: terminal:<agent>:<user>)')
    .option('--work', 'only work runs, with no chat')
    .option('--only <agents...>', "work only these agents' runs")
    .option('--lease-ms <ms>', 'how soon a dead loop loses its runs', wholeNumber(LEASE_MS_MAX))
    .action(runAgent);
}
