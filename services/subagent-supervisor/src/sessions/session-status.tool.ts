import { z } from 'zod';
import { ok } from '#contracts';
import { defineTool } from '#tool-kit';
import { noSuchSession } from './session-reader.ts';
import type { SessionUses } from './session-uses.ts';

export const sessionStatusTool = defineTool({
  name: 'session_status',
  description: "Show a session's model, channel, and counts of messages and tokens.",
  capability: 'read-only',
  groups: ['sessions'],
  input: z.strictObject({
    session_key: z.string().optional().describe('Default: the current session.'),
  }),
  async run({ session_key }, { caller }, { sessions }: SessionUses) {
    const key = session_key || caller.context.session_key;
    const [session] = await sessions.list(caller, { key });
    if (!session && key !== caller.context.session_key) throw noSuchSession();
    const context = session?.context ?? caller.context;
    const status = {
      session_key: key,
      agent_id: context.agent_id,
      label: session?.label ?? '',
      model: session?.model ?? '',
      provider: context.provider,
      channel: context.channel,
      message_count: session?.message_count ?? 0,
      input_tokens: session?.input_tokens ?? 0,
      output_tokens: session?.output_tokens ?? 0,
      compactions: session?.compactions ?? 0,
      updated: session?.updated_at.toISOString() ?? '',
    };
    const lines = Object.entries(status)
      .filter(([, value]) => value !== '')
      .map(([name, value]) => `${name}: ${value}`);
    return ok({ forLlm: lines.join('\n'), structured: status, silent: true });
  },
});
