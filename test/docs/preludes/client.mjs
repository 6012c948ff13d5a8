import { connect } from 'toolplane/client';

// Stands in for the model, which asks for one tool.
const call = { id: 'call_0', type: 'function', function: { name: 'datetime', arguments: '{}' } };
const create = async () => ({ choices: [{ message: { role: 'assistant', tool_calls: [call] } }] });
Object.assign(globalThis, {
  openai: { chat: { completions: { create } } },
  model: '',
  messages: [],
});

process.on('exit', () => {
  if (!globalThis.messages[1]?.content.includes('unix_ms')) process.exitCode = 1;
});

// Queues one run, and stops the page's worker once it has answered.
const plane = await connect({ url: process.env.TOOLPLANE_URL, key: process.env.TOOLPLANE_KEY });
await plane.call({ tool: 'spawn', args: { task: 'Say hello' } }, { agent_id: 'coder' });
const shutdown = new AbortController();
const answer = async () => (shutdown.abort(), 'Hello');
Object.assign(globalThis, { shutdown, answer });
