import { z } from 'zod';
import { defineTool } from '#tool-kit';
import { jsonOutput } from '../coordination/json-output.ts';
import type { SessionUses } from './session-uses.ts';

const LISTED_MAX = 200;

export const sessionsListTool = defineTool({
  name: 'sessions_list',
  description: 'List your sessions with this user or group, the most recently active first.',
  capability: 'read-only',
  groups: ['sessions'],
  input: z.strictObject({
    limit: z.int().min(1).max(LISTED_MAX).default(20),
    active_minutes: z.number().positive().optional().describe('Only those active this recently.'),
  }),
  async run({ limit, active_minutes }, { caller }, { sessions }: SessionUses) {
    const found = await sessions.list(caller, { limit, activeMinutes: active_minutes });
    const listed = found.map(({ context, label, message_count, updated_at }) => ({
      key: context.session_key,
      label: label || undefined,
      channel: context.channel || undefined,
      message_count,
      updated: updated_at.toISOString(),
    }));
    return jsonOutput({ count: listed.length, sessions: listed });
  },
});
