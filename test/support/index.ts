export { type Servers, startServers } from './servers.ts';
export { startDockerEngine, type TestEngine } from './docker.ts';
