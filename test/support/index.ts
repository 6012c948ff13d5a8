export { type Servers, startServers } from './servers.ts';
export { startBareEngine, startDockerEngine, type TestEngine } from './docker.ts';
export { type GitServer, startGitServer } from './git-server.ts';
export { eventually } from './eventually.ts';
export { CLI, type Plane, startPlane, TestClock } from './plane.ts';
export { namedSleep } from './named-sleep.ts';
export { startProgram } from './program.ts';
export { NEWER_NATS } from './newer-nats.ts';
export { onDatabase } from './on-database.ts';
