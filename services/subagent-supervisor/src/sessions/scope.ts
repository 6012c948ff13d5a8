import type { CallContext } from '#contracts';
import type { Cipher } from '#event-store';

export const sessionOfKey = (cipher: Cipher, sessionKey: string): string =>
  cipher.digest('session', sessionKey);

/** Callers that name no session have one for each user and chat. */
export function sessionOf(cipher: Cipher, context: CallContext): string {
  const { session_key, user_id, channel, chat_id } = context;
  if (session_key) return sessionOfKey(cipher, session_key);
  return cipher.digest('unnamed session', JSON.stringify([user_id, channel, chat_id]));
}

/** Whose sessions, subagents and schedules a caller sees: the group's, or else the user's own. */
export function ownerOf(cipher: Cipher, context: CallContext): string {
  const { group_id, peer_kind, channel, chat_id, user_id } = context;
  if (group_id) return cipher.digest('group', group_id);
  if (peer_kind === 'group' && chat_id) {
    return cipher.digest('group chat', JSON.stringify([channel, chat_id]));
  }
  return cipher.digest('user', user_id);
}
