import { expect, it } from '@jest/globals';
import { makeSnapshot } from '#config';
import { callContextShape, decode, type ToolSpec } from '#contracts';
import { decide } from './index.ts';

const bridged = (tool: string, held = false): ToolSpec => ({
  name: `mcp_docs__${tool}`,
  description: '',
  parameters: {},
  capability: 'mcp-bridged',
  groups: ['mcp', 'mcp:docs'],
  source: 'mcp',
  host: 'mcp-manager',
  timeout_ms: 1,
  upstream: { server: 'docs', tool, held },
});

function judge(server: object, tool: ToolSpec) {
  const docs = { transport: 'stdio' as const, command: 'docs', ...server };
  const agents = { coder: { tools: { also_allow: ['group:mcp'] } } };
  const snapshot = makeSnapshot({ config: { agents, mcp_servers: { docs } } });
  const context = decode(callContextShape, { agent_id: 'coder', user_id: 'u1' });
  return decide({ args: {} }, { tenant: 'default', context }, tool, snapshot);
}

const agent = (coder: object) => ({ agent_grants: { coder } });
const user = (u1: object) => ({ user_grants: { u1 } });

it.each([
  [{}, ''],
  [{ agent_grants: { other: {} }, user_grants: { u2: {} } }, ''],
  [agent({}), 'read write'],
  [user({}), 'read write'],
  [{ ...agent({}), enabled: false }, ''],
  [agent({ tool_allow: ['read'] }), 'read'],
  [agent({ tool_allow: ['read', 'write'], tool_deny: ['write'] }), 'read'],
  [agent({ tool_deny: ['wr*'] }), 'read'],
  [agent({ tool_deny: ['mcp_docs__write'] }), 'read'],
  [{ ...agent({ tool_deny: ['write'] }), ...user({ tool_allow: ['write'] }) }, ''],
  [{ ...agent({}), ...user({ tool_deny: ['read'] }) }, 'write'],
  [{ ...agent({}), ...user({ enabled: false }) }, ''],
  [{ agent_grants: { '*': { tool_allow: ['read'] } } }, 'read'],
  [{ agent_grants: { '*': { tool_allow: ['read'] }, coder: {} } }, 'read write'],
  [{ agent_grants: { '*': { tool_deny: ['write'] }, coder: {} } }, 'read'],
])('with %j, allows "%s"', (server, expected) => {
  const allowed = ['read', 'write'].filter((it) => judge(server, bridged(it)).verdict === 'allow');
  expect(allowed.join(' ')).toBe(expected);
});

it('denies a held tool, and points at the pin', () => {
  expect(judge(agent({}), bridged('read', true))).toMatchObject({
    verdict: 'deny',
    steps: [{ step: 'mcp_pin', source: ['tenants', 'default', 'mcp_servers', 'docs', 'pin'] }],
  });
});
