import { describe, expect, it } from '@jest/globals';
import { describeProblem } from '#config';
import { builtinTools, messageOf } from '#contracts';
import { review } from '../configuration/review.ts';

const actor = { kind: 'master', tenant: '', key_id: 'master', name: 'master' };

function outcomeOf(acme, earlier = {}) {
  const stored = { document: { tenants: { acme: earlier } }, rows: new Map() };
  const given = { actor, scopes: ['acme'], stored, origins: {}, builtinTools: builtinTools() };
  try {
    const { warnings } = review({ ...given, proposed: { tenants: { acme } } });
    return warnings.map((warning) => `warning: ${describeProblem(warning)}`).join('\n');
  } catch (error) {
    return `refused: ${messageOf(error)}`;
  }
}

const tools = (policy) => ({ tools: policy });
const rule = (entries, when, verdict = 'ask') =>
  tools({ rules: [{ name: 'r', tools: entries.split(' '), when, verdict }] });
const remote = { transport: 'sse', url: 'https://mcp.example/' };
const server = (more) => ({ mcp_servers: { docs: { ...remote, ...more } } });
const denying = (...tool_deny) => server({ agent_grants: { '*': { tool_deny } } });
const fetching = (web_fetch) => ({ settings: { web_fetch } });
const agent = (name, config = {}) => ({ agents: { [name]: config } });
const parameters = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
const custom = { custom_tools: [{ name: 'count', description: 'a', parameters, command: 'true' }] };

describe('what cannot mean what was meant', () => {
  it.each([
    [
      rule('write_file', 'args.pth == "a"'),
      'args.pth, which is no argument of write_file. Did you mean "path"?',
    ],
    [rule('Write edit', 'has(args.pth) && true'), 'args.pth'],
    [rule('group:fs', '"pth" in args'), 'args.pth'],
    [rule('exec', 'args["cmd"].contains("rm")'), 'args.cmd'],
    [rule('exec', '["a"].exists(word, args.comand.contains(word))'), 'args.comand'],
    [rule('write_file', 'args.path.length > 5'), 'args.path.length'],
    [rule('write_file', 'args.append == "true"'), 'it is a boolean'],
    [rule('cron', 'args.action in ["add", "remov"]'), 'Did you mean "remove"?'],
    [rule('group:fs', 'tool == "Write"'), 'the real name, "write_file"'],
    [{ ...custom, ...rule('count', 'args.m > 1') }, 'args.m'],
    [denying('get-sum, echo'), 'an entry names one tool'],
    [denying('echo '), 'ends with a space'],
    [agent('coder '), 'ends with a space'],
    [agent('co\u200Bder'), 'U+200B'],
    [tools({ by_group: { ' g1': {} } }), 'ends with a space'],
    [server({ user_grants: { 'ada\n': {} } }), 'U+000A'],
    [tools({ exec_approval: { allowlist: ['git'] } }), 'restricts nothing'],
    [fetching({ blocked_domains: ['a.com,b.com'] }), 'matches no host'],
    [{ network: { allow_private: ['wiki.internal:8080'] } }, 'must be a host'],
  ])('is refused: %j', (tenant, text) => {
    expect(outcomeOf(tenant)).toMatch(/^refused/);
    expect(outcomeOf(tenant)).toContain(text);
    expect(outcomeOf({ ...tenant, description: 'It was stored.' }, tenant)).toMatch(/^warning/);
  });

  it.each(['https://a.com', 'a.com/x', 'a.com:80'])('says why %s is no domain', (entry) => {
    expect(outcomeOf(fetching({ blocked_domains: [entry] }))).toMatch(
      /^refused.*no scheme, port or path/s,
    );
  });

  it.each([
    [rule('*', 'has(args.pth)'), 'args.pth'],
    [rule('write_file exec', 'args.path == "a"'), 'a call of exec without it is denied'],
    [rule('edit', 'args.path.startsWith("./src")'), 'from the top of the workspace'],
    [rule('edit', 'args.path == "*.env"'), 'as plain text'],
    [rule('edit', 'true', 'allow'), 'lifts no other rule'],
    [tools({ deny: ['wrte_*'] }), 'names no tool'],
    [{ ...server({}), ...tools({ forbid: ['mcp_doc__drop'] }) }, 'Did you mean "mcp_docs__"?'],
    [tools({ forbid: ['exec'], also_allow: ['exec'] }), 'exec is forbidden'],
    [tools({ profile: 'minimal', allow: ['exec'] }), 'minimal lacks exec'],
    [server({ user_grants: { '*': {} } }), 'not as a pattern'],
    [{ agents: { coder: {}, Coder: {} } }, 'looks like "coder"'],
    [server({ env: { TOKEN: 'a-long-value' } }), 'no effect with the sse transport'],
    [fetching({ policy: 'allow_all', allowed_domains: ['a.com'] }), 'policy is allow_all'],
    [
      { ...fetching({ blocked_domains: ['a.com'] }), ...agent('a', fetching({})) },
      'leaves out blocked_domains',
    ],
    [{ sandbox: { tmpfs_size_mb: 5 } }, 'only the docker and kubernetes backends'],
    [{ secure_cli: [{ binary_name: 'git', adapter_name: 'Git' }] }, 'the adapters are'],
    [{ settings: { web_search: { provider_order: ['brav'] } } }, 'Did you mean "brave"?'],
    [{ secrets: { 'providers.opnai.api_key': 'a-long-value' } }, '"providers.openai.api_key"?'],
  ])('gets a warning: %j', (tenant, text) => {
    expect(outcomeOf(tenant)).toMatch(/^warning/);
    expect(outcomeOf(tenant)).toContain(text);
  });

  it.each([
    [rule('write_file edit', 'args.path.startsWith("release/") || args.path.startsWith(".")')],
    [rule('*', 'has(args.path) && args.path == "a"')],
    [rule('exec edit', 'tool == "exec" ? args.command == "a" : args.path == "a"')],
    [rule('exec', '["a"].exists(tool, tool == "a")')],
    [{ ...custom, ...rule('count', 'args.n > 1.5') }],
    [{ ...denying('get-sum', 'drop_*'), ...rule('mcp_docs__find', 'args.anything == 1') }],
    [{ ...server({}), ...rule('exec group:mcp', 'tool == "mcp_docs__find" || has(args.query)') }],
    [tools({ deny: ['*_file', 'mcp_*', 'group:mcp:*'] })],
    [agent('code reviewer')],
    [agent('می\u200Cخواهم')],
    [{ sandbox: { tmpfs_size_mb: 5 }, ...agent('a', { sandbox: { backend: 'docker' } }) }],
    [{ network: { allow_private: ['::1', '*.internal'] } }],
    [{ secrets: { 'tools.web.brave.api_key': 'a-long-value', ours: 'a-long-value' } }],
  ])('is not seen in %j', (tenant) => {
    expect(outcomeOf(tenant)).toBe('');
  });
});
