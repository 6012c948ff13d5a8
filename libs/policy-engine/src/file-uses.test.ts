import { tmpdir } from 'node:os';
import { expect, it } from '@jest/globals';
import { makeSnapshot } from '#config';
import { callContextShape, decode } from '#contracts';
import { Workspace } from '#workspace';
import { builtinNamed } from './file-uses.ts';
import { decide, ruleMistakes } from './index.ts';

const workspace = new Workspace(tmpdir(), { folder: 'a', team_folder: '' });
const caller = { tenant: 'acme', context: decode(callContextShape, { agent_id: 'coder' }) };

function verdictOf(tools: object, name: string, args = {}) {
  const snapshot = makeSnapshot({ tenant: 'acme', config: { tools, agents: { coder: {} } } });
  return decide({ args, workspace }, caller, builtinNamed(name), snapshot).verdict;
}
const patchOf = (part: string) => `*** Begin Patch\n*** Add File: a\n+x\n${part}\n*** End Patch`;
const guarding = (tool: string, when = 'args.path.startsWith("prod/")') => ({
  rules: [{ name: 'guard', tools: [tool], when, verdict: 'ask' }],
});

it.each(['write_file', 'edit', 'apply_patch', 'group:fs'])(
  'holds each file of a patch to a rule on %s',
  (entry) => {
    const verdict = (part, working_dir?) =>
      verdictOf(guarding(entry), 'apply_patch', { patch: patchOf(part), working_dir });
    expect(verdict('*** Delete File: b')).toBe('allow');
    expect(verdict('*** Delete File: b', 'prod')).toBe('ask');
    expect(verdict('*** Delete File: /workspace/x/../prod/b')).toBe('ask');
    expect(verdict('*** Update File: b\n*** Move to: prod/b')).toBe('ask');
  },
);

it('lets no patch move a file away from a rule on reading', () => {
  const patch = patchOf('*** Update File: prod/b\n*** Move to: b');
  expect(verdictOf(guarding('read_file'), 'apply_patch', { patch })).toBe('ask');
});

it("asks before a patch writes git's settings, where git runs unasked", () => {
  const patch = patchOf('*** Add File: .git/config\n+x');
  expect(verdictOf({ exec_approval: { ask: 'on-miss' } }, 'apply_patch', { patch })).toBe('ask');
});

it('shows a rule each of several edits', () => {
  const verdict = (...texts: string[]) =>
    verdictOf(guarding('edit', 'args.new_string == "bad"'), 'edit', {
      path: 'a',
      edits: texts.map((new_string) => ({ old_string: 'a', new_string })),
    });
  expect([verdict('good', 'fine'), verdict('good', 'bad')]).toEqual(['allow', 'ask']);
});

it.each([
  ['grep', 'read_file'],
  ['glob', 'list_files'],
  ['apply_patch', 'write_file'],
])('takes %s away with %s', (name, plain) => {
  const lists = [
    { profile: 'coding' },
    { deny: [plain] },
    { forbid: [plain] },
    { deny: [plain], also_allow: [name] },
  ];
  expect(lists.map((tools) => verdictOf(tools, name))).toEqual(['allow', 'deny', 'deny', 'allow']);
});

it.each([
  [['read_file'], ['deny', 'allow']],
  [['list_files'], ['allow', 'deny']],
  [
    ['read_file', 'grep'],
    ['allow', 'allow'],
  ],
  [['group:fs'], ['allow', 'allow']],
])('lets no search past a hook on %j', (tools, verdicts) => {
  const config = { hooks: [{ name: 'guard', tools }], agents: { coder: {} } };
  const snapshot = makeSnapshot({ tenant: 'acme', config });
  const verdict = (name) =>
    decide({ args: {}, workspace }, caller, builtinNamed(name), snapshot).verdict;
  expect(['grep', 'glob'].map(verdict)).toEqual(verdicts);
});

it('finds no mistake in a rule on the paths of a patch', () => {
  expect(ruleMistakes('args.path == "a"', [builtinNamed('apply_patch')])).toEqual([]);
});
