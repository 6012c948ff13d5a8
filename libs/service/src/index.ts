export type { RemovalHook, ServiceDefinition, Worker } from './definition.ts';
export { provide, provideNamed, provideToolHost } from './provide.ts';
export { ServiceSettings } from './settings.ts';
export { type RunningService, startService } from './start-service.ts';
export { type Diagnostician, found } from './diagnosis/finding.ts';
export { checkPostgres, postgresFailure } from './diagnosis/postgres.check.ts';
export { mergeFindings, surveyServices } from './diagnosis/survey.ts';
