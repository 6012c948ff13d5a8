import os from 'node:os';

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

/** A worker's tests start servers of their own, and wait much: fewer than three leave two cores idle. */
const workers = Math.min(8, Math.max(3, Math.floor(os.availableParallelism() / 2)));

/** Fastify's adapter loads this with `require`, which Node 20 allows and jest on it does not. */
const REQUIRED_ES_MODULE = '/middie/node_modules/path-to-regexp/.*\\.js$';

export default {
  roots: ['<rootDir>'],
  testMatch: [system ? '**/*.system.test.ts' : '**/*.test.ts'],
  testPathIgnorePatterns: ['/node_modules/', ...(system ? [] : ['\\.system\\.test\\.ts$'])],
  modulePathIgnorePatterns: [
    '<rootDir>/dist/',
    '<rootDir>/clients/typescript/dist/',
    '<rootDir>/.toolplane/',
    '<rootDir>/.nx/',
  ],
  transform: { '\\.ts$': ['@swc/jest', swc], [REQUIRED_ES_MODULE]: '@swc/jest' },
  transformIgnorePatterns: [`^(?!.*${REQUIRED_ES_MODULE}).*/node_modules/`],
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironmentOptions: { customExportConditions: ['source', 'node'] },
  // These publish a `source` condition of their own, which points at TypeScript.
  moduleNameMapper: {
    '^(eventsource|eventsource-parser)$': '<rootDir>/node_modules/$1/dist/index.cjs',
    '^eventsource-parser/stream$': '<rootDir>/node_modules/eventsource-parser/dist/stream.cjs',
  },
  maxWorkers: system ? 1 : workers,
  // Node never frees the ES modules that a test file loaded.
  workerIdleMemoryLimit: '1GB',
  // On a busy machine a worker that holds a gigabyte needs more than the default 500 ms to exit.
  workerGracefulExitTimeout: 4_000,
  // Tests marked `concurrent` spend their time waiting.
  maxConcurrency: 12,
  testTimeout: 120_000,
};
