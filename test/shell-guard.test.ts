import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { secureCliExecService } from '#services/secure-cli-exec';
import { type Plane, startPlane } from '#testing';

// Every command that is sent as a call is harmless, should the guard fail. Others are only checked.
const TOKEN = ['made', 'up', 'value', '4711'].join('-');
const text = { type: 'object', properties: { text: { type: 'string' } } };
const toolOf = (name: string, command: string, more = {}) => ({
  name,
  description: `The ${name} tool.`,
  parameters: text,
  command,
  ...more,
});

const dnsLookup = toolOf('dns_lookup', 'dig +short {{.record_type}} {{.domain}}', {
  parameters: {
    type: 'object',
    properties: { domain: { type: 'string' }, record_type: { type: 'string', enum: ['A', 'MX'] } },
    required: ['domain'],
  },
  // Finds the workspace's stand-in for dig, so that no query is sent.
  env: { PATH: { kind: 'value', value: 'stand-ins:/usr/bin:/bin' } },
});

let plane: Plane;
const coder = () => plane.as('acme', 'coder');
const other = () => plane.as('acme', 'other');
const change = (acme: object) => plane.apply({ tenants: { acme } });

beforeAll(async () => {
  const acme = {
    agents: { coder: {}, other: {} },
    custom_tools: [dnsLookup],
    secure_cli: [{ binary_name: 'gh', preset: 'gh', tips: 'Prefer gh api.', grants: ['coder'] }],
  };
  const tenants = { acme, globex: { agents: { coder: {} } } };
  plane = await startPlane({ config: { tenants }, services: [secureCliExecService] });
}, 120_000);
afterAll(() => plane?.stop());

describe('exec', () => {
  it('refuses with the group and a way forward, and runs none of the line', async () => {
    const result = await coder().call('exec', { command: 'touch ran; printenv' });
    expect(result.error.code).toBe('denied');
    expect(result.for_llm).toContain('switch off env_dump in shell_deny_groups');
    expect((await coder().call('exec', { command: 'test -e ran' })).structured.exit_code).toBe(1);
  });

  it('gives the same verdict in a dry run, under an alias too', async () => {
    const args = { command: 'sh -c "rm -r out"' };
    const checked = await coder().ask('tools.check', { tool: 'bash', args });
    expect(checked.verdict).toBe('deny');
    expect(checked.steps.at(-1)).toMatchObject({ step: 'shell_guard', effect: 'deny' });
  });

  it('follows changes to the deny groups at each level', async () => {
    const callers = [coder(), other(), plane.as('globex', 'coder')];
    const whoMayDump = async () => {
      const calls = callers.map((caller) => caller.call('exec', { command: 'printenv' }));
      return (await Promise.all(calls)).map((result) => result.for_llm.includes('HOME='));
    };
    await plane.apply({ tools: { shell_deny_groups: { env_dump: false } } });
    expect(await whoMayDump()).toEqual([true, true, true]);
    await change({ tools: { shell_deny_groups: { env_dump: true } } });
    expect(await whoMayDump()).toEqual([false, false, true]);
    await change({ agents: { coder: { shell_deny_groups: { env_dump: false } } } });
    expect(await whoMayDump()).toEqual([true, false, true]);
  });

  it('holds a package install for approval', async () => {
    const held = await coder().call('exec', { command: 'npm install --help' }, { wait_ms: 100 });
    expect(held.state).toBe('awaiting_approval');
    expect(held.approval.reason).toContain('package_install');
    const cancelled = await coder().ask('calls.cancel', { call_id: held.call_id });
    expect(cancelled.error.code).toBe('cancelled');
  });

  it('tells of a CLI, and allows it, only where it is granted', async () => {
    const view = async (caller: ReturnType<typeof coder>) => {
      const { tools } = await caller.ask('tools.list');
      const { description } = tools.find(({ name }: any) => name === 'exec');
      const call = { tool: 'exec', args: { command: 'gh pr list' } };
      return [
        description.includes('Prefer gh api.'),
        (await caller.ask('tools.check', call)).verdict,
      ];
    };
    expect(await view(coder())).toEqual([true, 'allow']);
    expect(await view(other())).toEqual([false, 'deny']);
  });
});

describe('a custom tool', () => {
  it('may run a program that exec may not, with each value as one argument', async () => {
    const script = String.raw`printf '#!/bin/sh\nprintf "[%%s]" "$@"' > stand-ins/dig`;
    await coder().call('exec', { command: `mkdir stand-ins; ${script}; chmod +x stand-ins/*` });
    const domain = `a'b" $(echo c);\n{{.record_type}}`;
    expect((await coder().call('dns_lookup', { domain })).for_llm).toBe(`[+short][${domain}]`);
    const typed = await coder().call('dns_lookup', { domain: 'a.test', record_type: 'MX' });
    expect(typed.for_llm).toBe('[+short][MX][a.test]');
    expect((await coder().call('dns_lookup', {})).error.code).toBe('invalid_arguments');
  });

  it('appears, changes and goes without a restart, for its agent alone', async () => {
    const greet = toolOf('greet', 'printf "hello %s" {{.text}}', { agent_id: 'coder' });
    await change({ custom_tools: [greet] });
    expect((await coder().call('greet', { text: 'you' })).for_llm).toBe('hello you');
    expect(await coder().names()).toContain('greet');
    expect(await other().names()).not.toContain('greet');
    expect((await other().call('greet')).error.code).toBe('unknown_tool');
    expect(await plane.as('globex', 'coder').names()).not.toContain('greet');

    await change({ custom_tools: [{ ...greet, command: 'printf bye' }] });
    expect((await coder().call('greet')).for_llm).toBe('bye');
    await change({ custom_tools: [{ ...greet, enabled: false }] });
    expect((await coder().call('greet')).error.code).toBe('unknown_tool');
  });

  it('gets its own variables, which are scrubbed and kept from exec', async () => {
    const command = 'echo "${#HIDDEN} $HIDDEN $REGION"';
    const env = { HIDDEN: TOKEN, REGION: { kind: 'value', value: 'north-east' } };
    await change({ custom_tools: [toolOf('show', command, { env })] });
    expect((await coder().call('show')).for_llm).toBe(`${TOKEN.length} [REDACTED] north-east\n`);
    expect((await coder().call('exec', { command })).for_llm.trim()).toBe('0');
  });

  it('keeps to its timeout, its sandbox and the guard', async () => {
    const tools = [
      toolOf('nap', 'sleep 600', { timeout_seconds: 1 }),
      toolOf('run', 'sh -c {{.text}}'),
    ];
    await change({ custom_tools: tools });
    expect((await coder().call('nap')).error.code).toBe('timeout');
    expect((await other().call('run', { text: 'ls ..' })).for_llm).toContain('Permission denied');
    expect((await other().call('run', { text: 'printenv' })).error.code).toBe('denied');
  });

  it.each([
    [toolOf('bad', 'echo {{.missing}}'), 'not among the properties'],
    [toolOf('bad', 'echo "{{.text}}'), 'not valid shell'],
    [toolOf('bad', 'ls', { parameters: { type: 'string' } }), 'type "object"'],
    [toolOf('bad', 'ls', { parameters: { properties: { a: { type: 'text' } } } }), 'schema'],
    [toolOf('bad', 'ls', { parameters: { required: ['a'] } }), 'requires "a"'],
    [toolOf('bad', 'ls', { working_dir: '../x' }), 'inside the workspace'],
    [toolOf('exec', 'ls'), 'built-in'],
  ])('is refused when saved: %#', async (tool, message) => {
    await expect(change({ custom_tools: [tool] })).rejects.toThrow(message);
  });
});
