const swc = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    transform: {
      legacyDecorator: true,
      decoratorMetadata: true,
      useDefineForClassFields: false,
      verbatimModuleSyntax: true,
    },
  },
};

/** Tests named `*.system.test.ts` need Docker, Kubernetes or a browser, and run apart. */
const system = process.env.TOOLPLANE_TESTS === 'system';

export default {
  roots: ['<rootDir>'],
  testMatch: [system ? '**/*.system.test.ts' : '**/*.test.ts'],
  testPathIgnorePatterns: ['/node_modules/', ...(system ? [] : ['\\.system\\.test\\.ts$'])],
  modulePathIgnorePatterns: ['<rootDir>/dist/', '<rootDir>/.toolplane/'],
  transform: { '\\.ts$': ['@swc/jest', swc] },
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironmentOptions: { customExportConditions: ['source', 'node'] },
  // These publish a `source` condition of their own, which points at TypeScript.
  moduleNameMapper: {
    '^(eventsource|eventsource-parser)$': '<rootDir>/node_modules/$1/dist/index.cjs',
    '^eventsource-parser/stream$': '<rootDir>/node_modules/eventsource-parser/dist/stream.cjs',
  },
  testTimeout: 120_000,
};
