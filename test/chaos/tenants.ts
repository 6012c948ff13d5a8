/** Low, so that the traffic presses against each of them. */
export const LIMITS = { callsPerHour: 20, concurrentCalls: 2, subagents: 3 };

export const PRICES = { pay: '0.01', image: '0.04', budget: '0.1' };

/** A tenant changes few files at a time, so the plain traffic is spread over several. */
export const CUSTOMERS = ['acme', 'bravo', 'cedar', 'delta'];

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
  const outside = {
    mcp_servers: { bank },
    secrets: { 'providers.openai.api_key': ['made', 'up', 'key'].join('-') },
  };
  const customer = { agents, tools: { rules: [held] }, ...outside };
  const budgets = [
    { amount: PRICES.budget, period: 'month', per: 'user' },
    { amount: 1_000_000, period: 'month', per: 'tenant' },
  ];
  return {
    tools: { rate_limit_per_hour: 0 },
    sandbox: { backend: 'host' },
    network: { allow_private: ['127.0.0.1'] },
    providers: { openai: { base_url: `${outsideUrl}/openai` } },
    prices: {
      calls: { mcp_bank__pay: PRICES.pay },
      sandbox: { wall_second: '0.001' },
      providers: { openai: { image: PRICES.image } },
    },
    tenants: {
      ...Object.fromEntries(CUSTOMERS.map((name) => [name, customer])),
      acme: {
        ...customer,
        agents: { ...agents, ada: {}, bo: {} },
        teams: { shop: { lead: 'main', members: TEAMMATES } },
        subagents: { max_concurrent: LIMITS.subagents },
      },
      thrifty: { agents, budgets, ...outside },
      keeper: { agents, sandbox: { backend: process.platform === 'linux' ? 'landlock' : 'host' } },
      limited: { agents, tools: { rate_limit_per_hour: LIMITS.callsPerHour } },
      narrow: { agents, tools: { max_concurrent_calls: LIMITS.concurrentCalls } },
      flood: { agents },
    },
  };
}
