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
