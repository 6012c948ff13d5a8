const TESTS = '\\.test\\.tsx?$|/testing/|^test/';
const WIRING = ['\\.(module|controller|filter|decorator|strategy)\\.ts$', '^libs/service/'];
const ADAPTERS = '^clients/typescript/src/adapters/';
const GATEWAY = '^services/tool-gateway/src/';
/** Each may import those before it. The files beside them put the rooms together. */
const ROOMS = ['calls', 'front-ends', 'hosted', 'admin'];

const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

export default {
  forbidden: [
    forbid(
      'no-cycle',
      'Files must not load each other.',
      {},
      { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    ),
    forbid(
      'library-imports-only-libraries',
      'Imports run one way: apps, services, libraries.',
      { path: '^libs/' },
      { path: '^(apps|services)/' },
    ),
    forbid(
      'service-stands-alone',
      'Services talk over NATS, and import neither an app nor each other.',
      { path: '^(services/[^/]+/)' },
      { path: '^(apps|services)/', pathNot: '^$1' },
    ),
    forbid(
      'project-imported-by-alias',
      'Import another project as #name or #services/name, never by a path into it.',
      { path: '^((?:apps|services|libs)/[^/]+/)' },
      {
        path: '^(apps|services|libs|clients)/',
        pathNot: '^$1',
        dependencyTypesNot: ['aliased-subpath-import'],
      },
    ),
    ...ROOMS.map((room, index) =>
      forbid(
        'gateway-rooms-import-one-way',
        `A room imports only those before it: ${ROOMS.join(', ')}.`,
        { path: `${GATEWAY}${room}/` },
        { path: GATEWAY, pathNot: `${GATEWAY}(${ROOMS.slice(0, index + 1).join('|')})/` },
      ),
    ),
    forbid(
      'nest-only-in-wiring',
      'Rules, deciders and adapters are plain TypeScript.',
      { pathNot: WIRING },
      { path: 'node_modules/@nestjs/' },
    ),
    forbid(
      'client-loads-no-server-code',
      "The client imports only its own files: no package, and none of Node's modules.",
      { path: '^clients/', pathNot: [ADAPTERS, '/build\\.mjs$'] },
      { pathNot: '^clients/' },
    ),
    forbid(
      'adapter-loads-only-its-framework',
      "An adapter imports the client, and the client's peer dependencies.",
      { path: ADAPTERS },
      { pathNot: '^clients/|node_modules/(ai|@openai/agents|@langchain/(core|langgraph))/' },
    ),
    forbid(
      'product-needs-no-development-package',
      'An installed package has only its dependencies.',
      { path: '/src/', pathNot: ['^apps/console/', ADAPTERS] },
      {
        dependencyTypes: ['npm-dev', 'npm-no-pkg'],
        dependencyTypesNot: ['npm', 'type-only'],
      },
    ),
    forbid('product-imports-no-test', 'Test helpers are not built.', {}, { path: TESTS }),
    forbid('no-unresolvable', 'The import leads nowhere.', {}, { couldNotResolve: true }),
  ].map((rule) => ({
    ...rule,
    from: { ...rule.from, pathNot: [TESTS, rule.from.pathNot ?? []].flat() },
  })),
  options: {
    doNotFollow: { path: ['node_modules', TESTS] },
    exclude: { path: '^(clients/typescript/)?dist/|\\.test\\.tsx?$' },
    tsPreCompilationDeps: true,
    preserveSymlinks: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['source', 'import', 'node', 'default', 'types'],
    },
  },
};
