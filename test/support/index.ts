export { type Servers, startServers } from './servers.ts';
