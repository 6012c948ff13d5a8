import { describe, expect, it } from '@jest/globals';
import * as config from '#config';

const snapshot = config.makeSnapshot({
  platform: {
    tools: { rate_limit_per_hour: 10, shell_deny_groups: { env_dump: false, persistence: false } },
    settings: { exec: { timeout_seconds: 5 }, web_search: { provider_order: ['exa'] } },
    sandbox: { memory_mb: 128 },
  },
  config: {
    tools: { tenant_rate_limit_per_hour: 99 },
    settings: { web_search: { brave: { enabled: true } } },
    agents: {
      coder: {
        settings: { exec: {} },
        shell_deny_groups: { env_dump: true },
        sandbox: { network_enabled: true },
      },
      plain: {},
    },
  },
});

describe('the overlay', () => {
  it.each([
    ['coder', 'exec', { tier: 'agent', value: {} }],
    ['coder', 'web_search', { tier: 'tenant', value: { brave: { enabled: true } } }],
    ['plain', 'exec', { tier: 'platform', value: { timeout_seconds: 5 } }],
    ['plain', 'constructor', { tier: 'default', value: {} }],
  ])('gives %s the most specific settings of %s, whole', (agent, tool, expected) => {
    expect(config.settingsFor(snapshot, agent, tool)).toEqual(expected);
  });

  it('merges deny groups, sandboxes and limits per key', () => {
    expect(config.denyGroupsFor(snapshot, 'coder')).toMatchObject({
      env_dump: true,
      persistence: false,
      reverse_shell: true,
    });
    expect(config.sandboxFor(snapshot, 'coder')).toMatchObject({
      backend: 'landlock',
      memory_mb: 128,
      network_enabled: true,
    });
    expect(config.limitsFor(snapshot)).toEqual({
      rate_limit_per_hour: 10,
      tenant_rate_limit_per_hour: 99,
      max_concurrent_calls: 256,
      approval_ttl_hours: 24,
    });
  });

  it.each(['__proto__', 'constructor', 'toString'])('has no agent named %s', (name) => {
    expect(config.agentOf(snapshot, name)).toBeUndefined();
  });
});

describe('keys', () => {
  it('name their tenant, underscores included', () => {
    expect(config.tenantOfKey(config.makeKey('a_b-c'))).toBe('a_b-c');
  });

  it.each(['a.b', '*', '>', 'a b', ''])('never name the tenant "%s"', (tenant) => {
    expect(config.tenantOfKey(config.makeKey(tenant))).toBeUndefined();
  });
});
