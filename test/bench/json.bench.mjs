// What exact integers cost a message that has none: reading and writing it, against plain JSON.
import { parseMessage, stringifyJson } from '../../dist/libs/contracts/src/index.js';

const ROUNDS = 30;
const ROUND_BYTES = 1_000_000;

const context = { agent_id: 'coder', user_id: 'u1', session_key: 'chat-1' };
const rows = Array.from({ length: 2_000 }, (_, id) => ({ id, name: `row ${id}`, share: id / 7 }));
const MESSAGES = {
  'A call': { tool: 'read_file', args: { path: 'notes/today.md', limit: 200 }, context },
  'A result of 50 kB of text': { state: 'finished', for_llm: 'A line of text.\n'.repeat(3_000) },
  'A result of 2,000 rows': { state: 'finished', for_llm: 'Found.', structured: { rows } },
};
const CONTESTANTS = [
  (text) => JSON.stringify(JSON.parse(text)),
  (text) => stringifyJson(parseMessage(text)),
];

for (const [name, message] of Object.entries(MESSAGES)) {
  const text = JSON.stringify(message);
  const count = Math.ceil(ROUND_BYTES / text.length);
  const bestUs = CONTESTANTS.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [index, pass] of CONTESTANTS.entries()) {
      const startedMs = performance.now();
      for (let done = 0; done < count; done += 1) pass(text);
      bestUs[index] = Math.min(bestUs[index], ((performance.now() - startedMs) * 1_000) / count);
    }
  }
  const [plain, exact] = bestUs;
  const ratio = (exact / plain).toFixed(2);
  console.log(`${name}: ${exact.toFixed(2)} µs against ${plain.toFixed(2)} µs, ${ratio} times`);
}
