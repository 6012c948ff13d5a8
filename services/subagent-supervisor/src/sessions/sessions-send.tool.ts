import { z } from 'zod';
import { refuse, RUN_SESSION_PREFIX } from '#contracts';
import { defineTool } from '#tool-kit';
import { jsonOutput } from '../coordination/json-output.ts';
import { originsOf } from '../runs/lineage.ts';
import { noSuchSession } from './session-reader.ts';
import type { SessionUses } from './session-uses.ts';

export const sessionsSendTool = defineTool({
  name: 'sessions_send',
  description:
    'Send a message to another of your sessions with this user or group, where you take a turn ' +
    'on it. It does not wait for an answer.',
  capability: 'mutating',
  groups: ['sessions'],
  resumable: true,
  input: z.strictObject({
    message: z.string().min(1),
    session_key: z.string().optional().describe('A key from sessions_list.'),
    label: z.string().optional().describe("The session's label, instead of its key."),
  }),
  async run({ message, session_key, label }, { caller, recordId }, uses: SessionUses) {
    const { sessions, runs, parentage } = uses;
    const { tenant, context } = caller;
    if (!session_key && !label)
      return refuse('invalid_arguments', 'Give a session_key or a label.');
    const [target] = await sessions.list(caller, session_key ? { key: session_key } : { label });
    const key = session_key || target?.context.session_key;
    if (key === context.session_key) {
      return refuse('tool_failed', 'That is the current session. Just answer here.');
    }
    if (!target || !key) throw noSuchSession();
    if (key.startsWith(RUN_SESSION_PREFIX)) {
      const advice = 'To redirect a subagent, use spawn with the action steer.';
      return refuse('tool_failed', `That session belongs to a run in the background. ${advice}`);
    }
    const run = await runs.transact(tenant, async (tx) =>
      runs.start(tx, tenant, {
        key: recordId,
        kind: 'session_message',
        keyId: caller.key_id,
        // In a group, the sender must not come to act as whoever spoke there last.
        context: { ...target.context, user_id: context.user_id },
        message,
        origins: originsOf(caller),
        delegators: (await parentage.lineageOf(tx, caller)).delegators,
      }),
    );
    return jsonOutput({ status: 'accepted', session_key: key, run_id: run.id });
  },
});
