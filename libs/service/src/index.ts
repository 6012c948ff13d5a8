export type { ServiceDefinition, Worker } from './definition.ts';
export { provide, provideToolHost } from './provide.ts';
export { ServiceSettings } from './settings.ts';
export { type RunningService, type StartOptions, startService } from './start-service.ts';
