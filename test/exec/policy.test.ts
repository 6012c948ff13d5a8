import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { builtinTools } from '#contracts';
import { secureCliExecService } from '#services/secure-cli-exec';
import { type Plane, startPlane } from '#testing';
import { RESERVED_NAMES } from '../../services/policy/src/checks/reserved-names.ts';

const LATER_NAMES = builtinTools()
  .map(({ name }) => name)
  .filter((name) => !RESERVED_NAMES.has(name) && !name.startsWith('mcp_'));

const guarding = (folder: string, verdict: string) => ({
  name: folder,
  tools: ['read_file', 'write_file', 'edit', 'list_files'],
  when: `args.path.startsWith("${folder}")`,
  verdict,
});
const toolNamed = (name: string) => ({
  name,
  description: 'Our own',
  parameters: { properties: { word: { type: 'string' } }, required: ['word'] },
  command: `echo own ${name} {{.word}}`,
});
const veteran = {
  custom_tools: LATER_NAMES.map(toolNamed),
  tools: {
    deny: ['read_file', 'list_files', 'write_file'],
    rules: [{ name: 'polite', tools: LATER_NAMES, when: 'args.word == "rude"', verdict: 'deny' }],
  },
  agents: { coder: {} },
};
let plane: Plane;

beforeAll(async () => {
  const rules = [guarding('vault', 'deny'), guarding('prod', 'ask')];
  const acme = {
    settings: { exec: { timeout_seconds: 120 } },
    sandbox: { timeout_sec: 400 },
    agents: { coder: { tools: { rules } } },
  };
  plane = await startPlane({
    config: { tenants: { acme, veteran } },
    services: [secureCliExecService],
  });
});
afterAll(() => plane?.stop());

describe('a link', () => {
  const call = (tool: string, args: object) => plane.as('acme', 'coder').call(tool, args);
  beforeAll(() =>
    call('exec', {
      command: `mkdir vault prod open; for f in vault prod open; do echo $f > $f/a; ln -s $f to-$f; done
        ln -s a prod/b; ln -s ../vault/a prod/c`,
    }),
  );

  it.each([
    ['read_file', '/a', {}],
    ['write_file', '/new', { content: 'x' }],
    ['edit', '/a', { old_string: '\n', new_string: '!\n' }],
    ['list_files', '', {}],
  ])('takes %s round no rule', async (tool, file, args) => {
    const codeFor = async (link: string) =>
      (await call(tool, { path: link + file, ...args })).error?.code;
    expect(await Promise.all(['to-vault', 'to-prod', 'to-open'].map(codeFor))).toEqual([
      'denied',
      'denied',
      undefined,
    ]);
    expect((await call('exec', { command: 'cat vault/*' })).for_llm).toBe('vault\n');
  });

  it.each([
    ['prod/b', /^prod\n$/],
    ['prod/c', /A link leads to vault.a/],
  ])('is followed as far as the approval of %s goes', async (path, answer) => {
    const { call_id } = await call('read_file', { path });
    const route = `/v1/admin/tenants/acme/approvals/${call_id}/approve`;
    const { body } = await plane.http('POST', route, { body: { wait_ms: 30_000 } });
    expect(body.for_llm).toMatch(answer);
  });
});

describe("a custom tool with a later built-in tool's name", () => {
  it.each(LATER_NAMES)('runs, under its own rules: %s', async (name) => {
    const { call } = plane.as('veteran', 'coder');
    expect((await call(name, { word: 'hi' })).for_llm).toBe(`own ${name} hi\n`);
    expect((await call(name, { word: 'rude' })).error.code).toBe('denied');
  });

  it('takes its place in that tenant alone', async () => {
    const greps = async (tenant: string) =>
      (await plane.as(tenant, 'coder').ask('tools.list', {})).tools
        .filter(({ name }) => name === 'grep')
        .map(({ description }) => description === 'Our own');
    expect([await greps('veteran'), await greps('acme')]).toEqual([[true], [false]]);
    const byAlias = await plane.as('veteran', 'coder').call('Grep', { pattern: 'a' });
    expect(byAlias.error.code).toBe('unknown_tool');
  });

  it('can still be edited, while an older name stays refused', async () => {
    const save = async (method: string, name: string) => {
      const body = { ...toolNamed(name), timeout_seconds: 5 };
      const route = `/v1/admin/tenants/veteran/custom-tools/${name}`;
      return (await plane.http(method, route, { body })).status;
    };
    expect([await save('PATCH', 'grep'), await save('PUT', 'exec')]).toEqual([200, 400]);
  });
});

it("lets no administrator raise a master's timeout by removing it", async () => {
  const key = plane.keys.acme!.admin_key;
  const removal = await plane.http('DELETE', '/v1/admin/tenants/acme/settings/exec', { key });
  expect(removal.body.error.message).toContain('would be 600, and a master key set it to 120');
});
