import { tmpdir } from 'node:os';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { makeSnapshot } from '#config';
import { builtinTools, callContextShape, decode } from '#contracts';
import { Workspace } from '#workspace';
import { availability, decide, matchesAny } from './index.ts';

const workspace = new Workspace(tmpdir(), { folder: 'a', team_folder: 'shared' });
const toolNamed = (name) => builtinTools().find((tool) => tool.name === name)!;

function world({ platform = {}, tenant = {}, agent = {}, context = {}, more = {} } = {}) {
  const config = { tools: tenant, agents: { coder: { tools: agent } } };
  const snapshot = makeSnapshot({ tenant: 'acme', platform: { tools: platform }, config });
  const caller = { tenant: 'acme', context: contextOf(context), ...more };
  const judge = (name, args = {}) => decide({ args, workspace }, caller, toolNamed(name), snapshot);
  const has = (name) => !availability(caller, toolNamed(name), snapshot).removal;
  return {
    judge,
    has,
    removedBy: (name) => availability(caller, toolNamed(name), snapshot).removal?.step,
  };
}
const contextOf = (fields) => decode(callContextShape, { agent_id: 'coder', ...fields });

it("asks before a file tool writes git's settings, where git runs unasked", () => {
  const verdicts = (ask, paths) => {
    const { judge } = world({ tenant: { exec_approval: { ask } } });
    const calls = paths.flatMap((path) => ['write_file', 'edit'].map((t) => judge(t, { path })));
    return [...new Set(calls.map(({ verdict }) => verdict))];
  };
  const settings = ['.git/config', 'a/../b/.GIT', '.gitconfig', '.config//git/config', 'b/HEAD'];
  expect(verdicts('on-miss', settings)).toEqual(['ask']);
  expect(verdicts('on-miss', ['.gitignore', '.github/a.yml', 'src/config'])).toEqual(['allow']);
  expect(verdicts('off', settings)).toEqual(['allow']);
});

describe('the allow pipeline', () => {
  const context = { provider: 'ollama', group_id: 'g' };
  const web = { allow: ['datetime'] };

  it.each([
    ['global_profile', { platform: { profile: 'minimal' } }],
    ['global_profile', { platform: { profile: 'full' }, tenant: { profile: 'messaging' } }],
    ['provider_profile', { tenant: { by_provider: { ollama: { profile: 'minimal' } } } }],
    ['global_allow', { tenant: web }],
    ['provider_allow', { platform: { by_provider: { ollama: web } } }],
    ['agent_allow', { agent: web }],
    ['agent_allow', { agent: { profile: 'minimal' } }],
    ['agent_provider_allow', { agent: { by_provider: { ollama: web } } }],
    ['group_allow', { tenant: { by_group: { g: web } } }],
    ['deny', { platform: { deny: ['group:fs'] } }],
    ['deny', { agent: { deny: ['Read'] } }],
    ['deny', { tenant: { by_provider: { ollama: { deny: ['capability:read-only'] } } } }],
    ['forbid', { platform: { forbid: ['*_file'] }, agent: { also_allow: ['read_file'] } }],
    [undefined, { platform: { deny: ['read_file'] }, agent: { also_allow: ['read_file'] } }],
    [undefined, { tenant: { by_provider: { other: web }, by_group: { other: web } } }],
    [undefined, { tenant: { profile: 'minimal', by_provider: { ollama: { profile: 'coding' } } } }],
    [
      'global_profile',
      {
        platform: { profile: 'minimal' },
        tenant: { by_provider: { ollama: { profile: 'full' } } },
      },
    ],
  ])('has read_file removed by %s under %j', (step, levels) => {
    expect(world({ ...levels, context }).removedBy('read_file')).toBe(step);
  });

  it('names the configuration that acted', () => {
    const { steps } = world({ agent: { deny: ['edit'] } }).judge('edit');
    expect(steps.at(-1)?.source).toEqual(['tenants', 'acme', 'agents', 'coder', 'tools', 'deny']);
  });

  it('lets nothing undo the per-request list or the subagent lists', () => {
    const agent = { also_allow: ['*'] };
    expect(world({ agent, context: { allow: ['datetime'] } }).removedBy('edit')).toBe(
      'request_allow',
    );
    const child = world({ agent, more: { subagent: { depth: 1 } } });
    expect(['session_status', 'spawn', 'edit'].map(child.removedBy)).toEqual([
      'subagent',
      'leaf',
      undefined,
    ]);
  });

  it('gives a run no tool that the call which started it lacked', () => {
    const more = { origins: [contextOf({ allow: ['datetime'] })] };
    expect(['edit', 'datetime'].map(world({ more }).removedBy)).toEqual(['origin', undefined]);
  });
});

describe('rules', () => {
  const rule = (name, verdict, when) => ({ name, verdict, when, tools: ['write_file'] });
  const production = rule('production', 'ask', 'args.path.startsWith("prod/")');

  it.each(['prod/a', './prod/a', 'x/../prod//a', `${workspace.root}/prod/a`, '/workspace/prod/a'])(
    'see %s as prod/a',
    (path) => {
      expect(world({ tenant: { rules: [production] } }).judge('write_file', { path }).verdict).toBe(
        'ask',
      );
    },
  );

  it.each([
    [`${workspace.teamRoot}/x/../plan`, 'team/plan'],
    [`${workspace.skillsRoot}/one`, '.skills/one'],
    ['/etc//passwd', '/etc/passwd'],
  ])('see %s as %s', (path, seen) => {
    const rules = [rule('exact', 'deny', `args.path == "${seen}"`)];
    expect(world({ tenant: { rules } }).judge('write_file', { path }).verdict).toBe('deny');
  });

  it('take the strictest match, and deny when one fails', () => {
    const verdictWith = (other) =>
      world({ tenant: { rules: [production] }, agent: { rules: [other] } }).judge('write_file', {
        path: 'prod/a',
      }).verdict;
    expect(verdictWith(rule('yes', 'allow', 'true'))).toBe('ask');
    expect(verdictWith(rule('no', 'deny', 'true'))).toBe('deny');
    expect(verdictWith(rule('broken', 'allow', 'args.missing == 1'))).toBe('deny');
  });
});

describe('for any configuration', () => {
  const names = ['read_file', 'write_file', 'edit', 'list_files', 'datetime', 'wait'];
  const entry = fc.constantFrom(
    ...names,
    '*',
    '*_file',
    'group:fs',
    'group:runtime',
    'capability:read-only',
    'Edit',
  );
  const entries = fc.array(entry, { minLength: 1, maxLength: 3 });
  const optional = { requiredKeys: [] };
  const lists = {
    profile: fc.constantFrom('full', 'coding', 'messaging', 'minimal'),
    allow: entries,
    deny: entries,
    also_allow: entries,
  };
  const scoped = fc.record({ one: fc.record(lists, optional) });
  const level = fc.record(
    { ...lists, forbid: entries, by_provider: scoped, by_group: scoped },
    optional,
  );
  const context = fc.record(
    { provider: fc.constant('one'), group_id: fc.constant('one'), allow: entries },
    optional,
  );
  const worlds = fc.record({ platform: level, tenant: level, agent: level, context });
  const runs = { seed: 7, numRuns: 400 };

  it('judges a call as it lists the tool', () => {
    const agrees = (parts, name) =>
      world(parts).has(name) === (world(parts).judge(name).verdict === 'allow');
    fc.assert(fc.property(worlds, fc.constantFrom(...names), agrees), runs);
  });

  it('lets nothing undo forbid', () => {
    const holds = (parts, name) => {
      const forbidden = [parts.platform, parts.tenant, parts.agent].flatMap(
        ({ forbid = [] }) => forbid,
      );
      return !matchesAny(forbidden, toolNamed(name)) || world(parts).judge(name).verdict === 'deny';
    };
    fc.assert(fc.property(worlds, fc.constantFrom(...names), holds), runs);
  });
});
