/** Low, so that the traffic presses against each of them. */
export const LIMITS = { callsPerHour: 20, concurrentCalls: 2, subagents: 3 };

export const TEAMMATES = ['ada', 'bo'];

export function configFor(outsideUrl: string) {
  const agents = { main: {} };
  const held = {
    name: 'held',
    tools: ['write_file'],
    when: 'args.path.startsWith("held")',
    verdict: 'ask',
  };
  const bank = { transport: 'streamable-http', url: `${outsideUrl}/mcp`, agent_grants: agents };
  return {
    tools: { rate_limit_per_hour: 0 },
    sandbox: { backend: 'host' },
    network: { allow_private: ['127.0.0.1'] },
    providers: { openai: { base_url: `${outsideUrl}/openai` } },
    tenants: {
      acme: {
        tools: { rules: [held] },
        agents: { ...agents, ada: {}, bo: {} },
        teams: { shop: { lead: 'main', members: TEAMMATES } },
        subagents: { max_concurrent: LIMITS.subagents },
        mcp_servers: { bank },
        secrets: { 'providers.openai.api_key': ['made', 'up', 'key'].join('-') },
      },
      limited: { agents, tools: { rate_limit_per_hour: LIMITS.callsPerHour } },
      narrow: { agents, tools: { max_concurrent_calls: LIMITS.concurrentCalls } },
      flood: { agents },
    },
  };
}
