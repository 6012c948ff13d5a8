export { type LocalNats, type NatsOptions, startNats } from './nats/nats.server.ts';
export {
  type LocalPostgres,
  type PostgresOptions,
  startPostgres,
} from './postgres/postgres.server.ts';
export { type FolderLock, lockFolder } from './process/folder.lock.ts';
export { freePort, isPortFree } from './process/ports.ts';
export { ensurePrograms } from './programs/program.resolver.ts';
