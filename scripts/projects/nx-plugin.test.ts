import { afterAll, expect, it } from '@jest/globals';
import { makeRepository } from '../testing/repository.ts';

const repository = makeRepository({
  'apps/cli/src/main.ts': "await import('#services/one');",
  'services/one/src/index.ts': "import '#contracts';",
  'services/one/src/index.test.ts': "import '../../../libs/lone/src/testing/helper.ts';",
  'libs/contracts/src/index.ts': '',
  'libs/lone/src/testing/helper.ts': '',
  'test/support/index.ts': '',
  'test/calls/calls.test.ts': "import '#testing';",
  'test/limits/limits.test.ts': '',
  'docs/development.md': '## File names\n\n| `.test` | Not .desk |\n\n## Others\n\n| `.desk` | |',
});
afterAll(() => repository.remove());

const THE_PRODUCT = ['cli', 'one', 'test-calls', 'test-support'];

it.each([
  ['proto/a.proto', ['contracts', ...THE_PRODUCT]],
  ['libs/lone/src/deleted.ts', ['lone', ...THE_PRODUCT]],
  ['docs/limits.md', ['test-limits']],
  ['package-lock.json', ['contracts', 'lone', 'test', 'test-limits', ...THE_PRODUCT]],
])('knows what a change to %s affects', (file, projects) => {
  // The tests of the scripts name projects in their fixtures, which count as imports.
  const flags = ['--affected', `--files=${file}`, '--exclude=scripts', '--json'];
  const { stdout } = repository.node(['scripts/nx.mjs', 'show', 'projects', ...flags]);
  expect(JSON.parse(stdout).sort()).toEqual([...projects, 'toolplane'].sort());
});

it('fails `npm run check` by a target, here for a suffix that the manual lacks', () => {
  repository.write('libs/lone/src/front.desk.test.ts', '');
  const { status, output } = repository.node(['scripts/check.mjs', 'names', 'cycles']);
  expect(status).toBe(1);
  expect(output).toContain('toolplane:check-cycles');
  expect(output.match(/\S+: docs\S+ lists no suffix \.\w+/g)).toEqual([
    'libs/lone/src/front.desk.test.ts: docs/development.md lists no suffix .desk',
  ]);
});

it('refuses a check that does not exist', () => {
  const { status, output } = repository.node(['scripts/check.mjs', 'cycles', 'lnit']);
  expect([status, output]).toEqual([1, expect.stringContaining('The checks are: lint,')]);
});
