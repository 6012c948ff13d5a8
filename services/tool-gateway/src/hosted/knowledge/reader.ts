import { agentOf, requireKnownAgent } from '#config';
import { Fault } from '#contracts';
import type { Reader } from '#knowledge-tools';

import { checkId, requireId } from '../../calls/identifiers.ts';
import { type Access, requireAgent } from '../../calls/access.ts';

/** Checks that a key may reach this agent's files. Administrators still may when it is disabled. */
export function readerFor({ principal, snapshot }: Access, context: Reader['context']): Reader {
  requireId('agent_id', context.agent_id);
  checkId('user_id', context.user_id);
  requireAgent(principal, context.agent_id);
  requireKnownAgent(snapshot, context.agent_id);
  const isEnabled = snapshot.config.enabled && agentOf(snapshot, context.agent_id)?.enabled;
  if (!isEnabled && principal.kind === 'agent') {
    throw new Fault('denied', `The agent ${context.agent_id}, or its tenant, is disabled.`);
  }
  return { snapshot, context };
}
