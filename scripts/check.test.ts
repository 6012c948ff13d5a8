import { afterEach, expect, it } from '@jest/globals';
import { makeRepository, type Repository } from './testing/repository.ts';

let repository: Repository;
const check = (...names: string[]) => repository.node(['scripts/run-check.mjs', ...names]);
const git = (...args: string[]) =>
  repository.run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args]);

afterEach(() => repository.remove());

it('catches each import that breaks a rule, and no other', () => {
  repository = makeRepository({
    'apps/cli/src/main.ts': "import '#services/one'; import '#client';",
    'services/one/src/index.ts': "import '#services/two';",
    'services/one/src/one.module.ts': "import '@nestjs/common';",
    'services/one/src/one.decider.ts': "import '@nestjs/common';",
    'services/two/src/index.ts': "import '../../../libs/left/src/inner.ts';",
    'services/tool-gateway/src/calls/call.ts': "import '../admin/list.ts';",
    'services/tool-gateway/src/admin/list.ts': "import '../hosted/tool.ts';",
    'services/tool-gateway/src/hosted/tool.ts': 'export {};',
    'clients/typescript/src/index.ts': "import 'node:http';",
    'libs/left/src/index.ts': "import '#right';",
    'libs/left/src/inner.ts': "import 'fast-check'; import './testing/helper.ts';",
    'libs/left/src/testing/helper.ts': "import '#services/one';",
    'libs/right/src/index.ts': "import '#left';",
    'libs/upward/src/index.ts': "import '#services/two'; import '#nowhere';",
  });
  const { status, output } = check('imports', 'cycles');
  const errors = [...output.matchAll(/error ([\w-]+): (\S+)/g)].map((match) => match.slice(1));
  expect(status).toBe(1);
  expect(errors).toHaveLength(10);
  expect(Object.fromEntries(errors)).toEqual({
    'service-stands-alone': 'services/one/src/index.ts',
    'gateway-rooms-import-one-way': 'services/tool-gateway/src/calls/call.ts',
    'nest-only-in-wiring': 'services/one/src/one.decider.ts',
    'project-imported-by-alias': 'services/two/src/index.ts',
    'client-loads-no-server-code': 'clients/typescript/src/index.ts',
    'no-cycle': 'libs/left/src/index.ts',
    'product-needs-no-development-package': 'libs/left/src/inner.ts',
    'product-imports-no-test': 'libs/left/src/inner.ts',
    'library-imports-only-libraries': 'libs/upward/src/index.ts',
    'no-unresolvable': 'libs/upward/src/index.ts',
  });
  expect(output).toContain('libs/left > libs/right > libs/left');
});

it("catches SQL that names another service's schema", () => {
  repository = makeRepository({
    'services/one/src/index.ts': "const NAME = 'runs'; export default { name: NAME, migrations };",
    'services/two/src/index.ts': [
      "query('CREATE TABLE board.runs (id text)');",
      "query('SELECT runs.id FROM board.runs');",
      "request('toolplane.v1.runs.claim', 'See runs.claim');",
      "query('select * from runs.leases');",
      "const OTHER = 'runs'; query(`DELETE FROM ${OTHER}.leases`);",
      'query(`SELECT 1 FROM board.tasks, "runs".leases`);',
      "entity({ schema: 'runs' });",
    ].join('\n'),
  });
  const lines = [...check('schemas').output.matchAll(/two\/src\/index.ts:(\d) names "runs"/g)];
  expect(lines.map(([, line]) => Number(line))).toEqual([4, 5, 6, 7]);
});

it("catches a service that names its library's tables in the schema that they share", () => {
  repository = makeRepository({
    'libs/log/src/index.ts': "query('CREATE TABLE one.events (id text)');",
    'services/one/src/index.ts': [
      "import '#log'; query('CREATE TABLE one.tools (id text)');",
      "query('SELECT FROM one.tools'); Entity('one.tools');",
      "query('SELECT FROM one.tools, one.events');",
      "Entity('one.events');",
    ].join('\n'),
  });
  const { output } = check('schemas');
  expect(output.match(/:\d names "[\w.]+"|both declare/g)).toEqual([
    ':3 names "one.events"',
    ':4 names "one.events"',
  ]);
});

it('catches a generated file that is out of date', () => {
  repository = makeRepository({
    'libs/one/src/index.ts': 'export {};',
    'scripts/generate-contracts.mjs': '',
    'scripts/generate-page.mjs': "(await import('node:fs')).writeFileSync('page.md', 'new');",
    'page.md': 'old',
  });
  git('init');
  expect(check('generated').output).toContain('page.md was out of date');
  expect(check('generated').status).toBe(0);
});

it('catches a field that the last release had', () => {
  const proto = (fields: string) => `syntax = "proto3"; package a.v1; message A { ${fields} }`;
  repository = makeRepository({ 'proto/a/v1/a.proto': proto('string id = 1;') });
  git('init');
  git('add', 'proto', 'buf.yaml');
  git('commit', '-m', 'Release');
  expect(check('breaking').status).toBe(1); // The history lacks the release that is named.
  const commit = git('rev-parse', 'HEAD').stdout.trim();
  repository.write('scripts/releases.json', JSON.stringify([{ format: 1, commit }]));
  expect(check('breaking').status).toBe(0);
  repository.write('proto/a/v1/a.proto', proto(''));
  expect(check('breaking').output).toContain(`not compatible with the release ${commit}`);
});

it('lets only the listed Structs become messages', () => {
  const write = (caller: string, args: string) =>
    repository.write(
      'proto/toolplane/internal/v1/a.proto',
      `syntax = "proto3"; package toolplane.internal.v1; import "google/protobuf/struct.proto";
      message Caller {} message InvocationMessage { ${caller} caller = 1; ${args} args = 2; }`,
    );
  repository = makeRepository({});
  write('google.protobuf.Struct', 'google.protobuf.Struct');
  git('init');
  git('add', 'proto', 'buf.yaml');
  git('commit', '-m', 'Release');
  const commit = git('rev-parse', 'HEAD').stdout.trim();
  repository.write('scripts/releases.json', JSON.stringify([{ format: 1, commit }]));
  write('Caller', 'Caller');
  const { status, output } = check('breaking');
  expect([status, output.match(/with name "\w+"/g)]).toEqual([1, ['with name "args"']]);
});

it('gives Nx a project for each folder, and an edge for each import', () => {
  repository = makeRepository({
    'apps/cli/src/main.ts': "await import('#services/one');",
    'services/one/src/index.ts': "import type { Bus } from '#bus';",
    'libs/bus/src/index.ts': 'export interface Bus {}',
  });
  const { graph } = JSON.parse(repository.run('node_modules/.bin/nx', ['graph', '--print']).stdout);
  expect(graph.dependencies).toMatchObject({
    cli: [{ target: 'one' }],
    one: [{ target: 'bus' }],
    bus: [],
  });
  expect(Object.keys(graph.nodes.bus.data.targets).sort()).toEqual(['build', 'lint', 'test']);
});
