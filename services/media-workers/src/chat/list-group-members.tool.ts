import { z } from 'zod';
import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../chain/chain-runner.ts';
import { secretOf } from '../chain/provider-account.ts';
import { withProvider } from '../chain/single-provider.ts';
import { chatIdField } from './chat-id-field.ts';
import { appIdSecret, FEISHU_CHANNELS, type FeishuClient } from './feishu-client.ts';

const CUT_NOTE = 'The chat has more members than could be listed. Its owner can see them all.';

export const listGroupMembersTool = defineTool({
  name: 'list_group_members',
  description: 'List the people in a Feishu or Lark group chat. Bots are not listed.',
  capability: 'read-only',
  groups: ['messaging'],
  channels: [...FEISHU_CHANNELS],
  timeoutMs: 120_000,
  input: z.strictObject({
    channel: z.enum(FEISHU_CHANNELS).optional().describe('The current channel unless given.'),
    chat_id: chatIdField,
  }),
  async run(args, context, uses: { runner: ChainRunner; feishu: FeishuClient }) {
    const { caller, snapshot, signal } = context;
    const provider = args.channel ?? (caller.context.channel === 'lark' ? 'lark' : 'feishu');
    const chat = String(args.chat_id ?? caller.context.chat_id);
    if (chat === '') return refuse('invalid_arguments', 'There is no current chat. Give chat_id.');
    const tenancy = await uses.runner.tenancy(snapshot);
    const appId = secretOf(tenancy, appIdSecret(provider));
    if (appId === '') {
      const secrets = `${appIdSecret(provider)} and channels.${provider}.app_secret`;
      return refuse('tool_failed', `${provider} is not set up. It needs the secrets ${secrets}.`);
    }
    const job = { name: 'list_group_members', provider, tenancy, signal };
    const list = await withProvider(uses.runner, job, (http) =>
      uses.feishu.listMembers(http, appId, chat),
    );
    if (!list.ok) return list;
    const structured = { chat_id: chat, count: list.value.members.length, ...list.value };
    const truncated = !list.value.complete;
    const forLlm = JSON.stringify({ ...structured, ...(truncated && { note: CUT_NOTE }) });
    return ok({ forLlm, structured, truncated });
  },
});
