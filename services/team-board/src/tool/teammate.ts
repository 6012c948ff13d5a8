import { type TeamConfig, teamOf } from '#config';
import { type CallContext, Fault } from '#contracts';
import type { Cipher } from '#event-store';
import type { ToolContext } from '#tool-kit';
import type { Engagement } from '../dispatch/run-link.ts';

/** An agent at its team's board, for the length of one call. */
export interface Teammate {
  tenant: string;
  context: CallContext;
  recordId: string;
  team: TeamConfig & { name: string };
  leads: boolean;
  /** The tasks that the caller's run works on. */
  engagements: Engagement[];
}

export function teammateOf({ caller, snapshot, recordId }: ToolContext): Teammate {
  const { tenant, context } = caller;
  const team = teamOf(snapshot, context.agent_id);
  if (!team) throw new Fault('denied', `${context.agent_id} is in no team, so it has no board.`);
  return {
    tenant,
    context,
    recordId,
    team,
    leads: team.lead === context.agent_id,
    engagements: [],
  };
}

/** A group shares its tasks. Alone, a user also sees those that they asked for in a group. */
export function viewerOf(
  cipher: Cipher,
  { group_id, peer_kind, channel, chat_id, user_id }: CallContext,
): { audience: string; person: string } {
  const groupChat = peer_kind === 'group' && chat_id ? JSON.stringify([channel, chat_id]) : '';
  const group = group_id || groupChat;
  if (group) return { audience: cipher.digest('group', group), person: '' };
  return { audience: cipher.digest('user', user_id), person: cipher.person(user_id) };
}
