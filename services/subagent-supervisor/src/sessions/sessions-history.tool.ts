import { z } from 'zod';
import { cut, defineTool, encodedBytes } from '#tool-kit';
import { jsonOutput } from '../coordination/json-output.ts';
import type { SessionUses } from './session-uses.ts';

const MESSAGE_COUNT_MAX = 200;
const MESSAGE_CHARACTERS_MAX = 4_000;
const HISTORY_BYTES_MAX = 80 * 1024;

export const sessionsHistoryTool = defineTool({
  name: 'sessions_history',
  description: 'Read the newest messages of one of your sessions.',
  capability: 'read-only',
  groups: ['sessions'],
  input: z.strictObject({
    session_key: z.string().min(1).describe('A key from sessions_list.'),
    limit: z.int().min(1).max(MESSAGE_COUNT_MAX).default(20),
    include_tools: z.boolean().default(false).describe('Also show the results of tool calls.'),
  }),
  async run({ session_key, limit, include_tools }, { caller }, { sessions }: SessionUses) {
    const entries = await sessions.history(caller, session_key, limit, include_tools);
    const messages = entries.map(({ role, content }) => ({
      role,
      content: cut(content, MESSAGE_CHARACTERS_MAX),
    }));
    let bytes = messages.reduce((sum, { content }) => sum + encodedBytes(content), 0);
    while (bytes > HISTORY_BYTES_MAX) bytes -= encodedBytes(messages.shift()?.content ?? '');
    const leftOut = entries.length - messages.length;
    const note = leftOut > 0 ? `The ${leftOut} oldest were left out for size.` : undefined;
    return jsonOutput(
      { session_key, count: messages.length, messages, note },
      { truncated: leftOut > 0 },
    );
  },
});
