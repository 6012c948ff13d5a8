import { describe, expect, it } from '@jest/globals';
import { diff, MASK, maskSensitive, merge, secretsOf, showPath, tidy, withValue } from '#config';

const acme = (tenant) => ({ tenants: { acme: tenant } });
const changes = (before, after) =>
  diff(acme(before), acme(after)).map(({ path, action }) => `${action} ${showPath(path.slice(2))}`);

describe('merge', () => {
  it('keeps what is left out, and replaces lists of plain values and settings whole', () => {
    const stored = {
      tools: { deny: ['exec', 'edit'], profile: 'coding' },
      settings: { web_search: { provider_order: ['exa'] } },
      hooks: [{ name: 'a', enabled: false }, { name: 'b' }],
      secure_cli: [{ binary_name: 'gh', grants: ['one', 'two'] }],
    };
    const file = {
      tools: { deny: ['exec'] },
      settings: { web_search: { brave: {} } },
      hooks: [{ name: 'c' }, { name: 'a', timeout_ms: 5 }],
      secure_cli: [{ binary_name: 'gh', grants: ['two'] }],
    };
    expect(merge(acme(stored), acme(file))).toEqual(
      acme({
        tools: { deny: ['exec'], profile: 'coding' },
        settings: { web_search: { brave: {} } },
        hooks: [{ name: 'a', enabled: false, timeout_ms: 5 }, { name: 'b' }, { name: 'c' }],
        secure_cli: [{ binary_name: 'gh', grants: ['two'] }],
      }),
    );
  });
});

describe('diff', () => {
  it('names items, and looks inside sections that come or go', () => {
    const before = { hooks: [{ name: 'a' }], tools: { deny: ['exec'] } };
    const after = { agents: { coder: {} }, tools: { deny: ['edit'] } };
    expect(changes(before, after)).toEqual([
      'removed hooks.a',
      'changed tools.deny',
      'added agents.coder',
    ]);
  });

  it('sees a new order of hooks, but not of keys', () => {
    const [a, b] = [{ name: 'a' }, { name: 'b' }];
    expect(changes({ hooks: [a, b] }, { hooks: [b, a] })).toEqual(['changed hooks']);
    expect(changes({ agents: { a, b } }, { agents: { b, a } })).toEqual([]);
  });
});

it('drops empty sections, but not an empty agent, grant or settings entry', () => {
  const kept = {
    agents: { a: {} },
    settings: { exec: {} },
    mcp_servers: { s: { agent_grants: { a: {} } } },
  };
  expect(tidy(acme({ ...kept, tools: { deny: [] }, hooks: [] }))).toEqual(acme(kept));
});

it('sets and removes an item of a named list', () => {
  const path = ['tenants', 'acme', 'hooks', 'a'];
  const added = withValue({}, path, { name: 'a' });
  expect(added).toEqual(acme({ hooks: [{ name: 'a' }] }));
  expect(withValue(added, path, undefined)).toEqual(acme({ hooks: [] }));
});

it('finds every secret by its schema', () => {
  const document = acme({
    secrets: { key: 'one' },
    secure_cli: [
      {
        binary_name: 'gh',
        env: { HOST: { kind: 'value', value: 'two' } },
        grants: ['plain', { agent_id: 'coder', env: { TOKEN: 'three' } }],
      },
    ],
    mcp_servers: { docs: { oauth: { client_secret: 'four' } } },
  });
  expect(secretsOf(document).map(({ path }) => path.slice(2).join('/'))).toEqual([
    'secrets/key',
    'secure_cli/gh/env/HOST',
    'secure_cli/gh/grants/coder/env/TOKEN',
    'mcp_servers/docs/oauth/client_secret',
  ]);
  expect(secretsOf(maskSensitive(document)).map(({ value }) => value)).toEqual([
    MASK,
    'two',
    MASK,
    MASK,
  ]);
});
