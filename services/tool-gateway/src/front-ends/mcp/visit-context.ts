import { type CallContext, callContextShape, decode, Fault, type JsonObject } from '#contracts';
import { type Access, contextFor } from '../../calls/access.ts';
import { checkContext } from '../../calls/identifiers.ts';

const PARAMETERS = [...callContextShape.fields.map(([name]) => name), 'server', 'tenant'];

/** From the query string. The agent may be left out where the key or the tenant leaves no doubt. */
export function contextOf(query: URLSearchParams, access: Access): CallContext {
  for (const name of query.keys()) {
    // A misspelt user_id or allow would otherwise give more rights than were meant.
    if (!PARAMETERS.includes(name)) {
      throw new Fault('bad_request', `The query string may hold only ${PARAMETERS.join(', ')}.`);
    }
    if (name !== 'allow' && query.getAll(name).length > 1) {
      throw new Fault('bad_request', `The query string gives ${name} twice.`);
    }
  }
  const given: JsonObject = Object.fromEntries(query);
  given.agent_id ||= impliedAgent(access);
  given.allow = query.getAll('allow').flatMap((list) => list.split(','));
  const context = decode(callContextShape, given);
  checkContext(context);
  return contextFor(access.principal, context);
}

function impliedAgent({ principal: { agentIds }, snapshot }: Access): string {
  const candidates = agentIds.length > 0 ? agentIds : Object.keys(snapshot.config.agents);
  const agentId =
    candidates.length === 1 ? candidates[0] : candidates.find((id) => id === 'default');
  if (agentId !== undefined) return agentId;
  throw new Fault('bad_request', 'Say which agent calls: add ?agent_id=<id> to the URL.');
}
