export { type LocalNats, startNats } from './nats/nats-server.ts';
export { type LocalPostgres, startPostgres } from './postgres/postgres-server.ts';
export { lockFolder } from './process/folder-lock.ts';
export { freePort, isPortFree } from './process/ports.ts';
export { isPaused } from './process/process-identity.ts';
export { replaceFile } from './process/replace-file.ts';
export { cacheFolder } from './programs/program-cache.ts';
export type { RunningServer } from './process/server-host.ts';
export { ensurePrograms } from './programs/program-resolver.ts';
