import { expect, it } from '@jest/globals';
import { carryOver } from './carry-over.ts';

const inTenant = (acme) => ({ tenants: { acme } });
const deny = (...entries) => ({ tools: { deny: entries } });
const agents = (all) => ({ agents: all });
const fetching = (web_fetch) => ({ settings: { web_fetch } });
const server = (...args) => ({ mcp_servers: { s: { transport: 'stdio', command: 'a', args } } });
const keyFor = (...agent_ids) => ({ keys: { loop: { agent_ids } } });
const [ask, refuse] = ['ask', 'deny'].map((verdict) => ({ name: verdict, verdict }));

it.each([
  ['keeps a value that the file did not touch', deny('a'), deny('a'), deny('b'), deny('b')],
  [
    'edits a list by its items',
    deny('a', 'b'),
    deny('b', 'c'),
    deny('a', 'b', 'x'),
    deny('b', 'c', 'x'),
  ],
  ['does not bring back an item', deny('a'), deny('a', 'b'), {}, deny('b')],
  ['adds a new list to a stored one', {}, deny('a'), deny('x'), deny('a', 'x')],
  ['replaces arguments whole', server('a'), server('b'), server('a', 'x'), server('b')],
  [
    'leaves a removed agent removed',
    agents({ a: {}, b: {} }),
    agents({ a: {}, b: deny('b') }),
    agents({ b: {} }),
    agents({ b: deny('b') }),
  ],
  [
    'brings a removed agent back whole when the file edits it',
    agents({ a: deny('a') }),
    agents({ a: { ...deny('a'), description: 'new' } }),
    {},
    agents({ a: { ...deny('a'), description: 'new' } }),
  ],
  [
    "edits a tool's settings by key",
    fetching({ policy: 'allow_all' }),
    fetching({ allowed_domains: ['a'] }),
    fetching({ policy: 'allow_all', blocked_domains: ['x'] }),
    fetching({ allowed_domains: ['a'], blocked_domains: ['x'] }),
  ],
  [
    'does not empty a list of allowed domains',
    fetching({ allowed_domains: ['a', 'b'] }),
    fetching({ allowed_domains: ['b'] }),
    fetching({ allowed_domains: ['a'] }),
    fetching({ allowed_domains: ['b'] }),
  ],
  ["does not empty a key's agents", keyFor('a', 'b'), keyFor('b'), keyFor('a'), keyFor('b')],
  [
    'adds the first blocked domain to those that are stored',
    fetching({}),
    fetching({ blocked_domains: ['a'] }),
    fetching({ blocked_domains: ['x'] }),
    fetching({ blocked_domains: ['a', 'x'] }),
  ],
  [
    'unblocks only the domains that the file had blocked',
    fetching({ blocked_domains: ['a'] }),
    fetching({}),
    fetching({ blocked_domains: ['a', 'x'] }),
    fetching({ blocked_domains: ['x'] }),
  ],
  ['keeps what the file drops', agents({ a: {} }), {}, agents({ a: {} }), agents({ a: {} })],
])('%s', (_name, earlier, later, stored, expected) => {
  const sides = { earlier: inTenant(earlier), later: inTenant(later), stored: inTenant(stored) };
  expect(carryOver(sides, false)).toEqual(inTenant(expected));
});

it('prunes what the file dropped, and not what it never had', () => {
  const earlier = inTenant({ agents: { a: {} }, tools: { rules: [ask], deny: ['a'] } });
  const stored = inTenant({
    agents: { a: {}, x: {} },
    tools: { rules: [ask, refuse], deny: ['a', 'x'] },
  });
  expect(carryOver({ earlier, later: inTenant({}), stored }, true)).toEqual(
    inTenant({ agents: { x: {} }, tools: { rules: [refuse], deny: ['x'] } }),
  );
});
