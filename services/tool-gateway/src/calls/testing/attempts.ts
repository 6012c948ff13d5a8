import { makeSnapshot } from '#config';
import { builtinTools, callContextShape, decode } from '#contracts';
import { Cipher } from '#event-store';
import { Scrubber } from '#scrubber';
import { attemptOf } from '../attempt.ts';

export const SECRET = ['plain', 'looking', 'tenant', 'value'].join('-');

export const toolNamed = (name) => builtinTools().find((tool) => tool.name === name)!;

export const contextOf = (fields = {}) =>
  decode(callContextShape, { agent_id: 'coder', ...fields });

/** An agent loop's key at work in a tenant whose one agent has this tool policy. */
export const accessOf = (tools = {}, agentIds: string[] = []) => ({
  principal: { id: 'k1', name: 'loop', kind: 'agent' as const, tenant: 'acme', agentIds },
  tenant: 'acme',
  snapshot: makeSnapshot({ tenant: 'acme', config: { agents: { coder: { tools } } } }),
  secrets: { values: {}, cipher: new Cipher(['k'.repeat(32)]), scrubber: new Scrubber([SECRET]) },
  traceparent: '',
});

/** Frozen, so that a step which changes it throws. */
export const attemptAt = (tool, args, { access = accessOf(), context = {}, call_id = '' } = {}) =>
  Object.freeze(attemptOf({ tool, args, call_id }, contextOf(context), access));
