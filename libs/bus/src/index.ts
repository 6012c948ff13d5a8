export { natsAccounts } from './accounts.ts';
export { Bus, type BusSettings } from './bus.ts';
export { type Envelope, failureOf, readRequest } from './envelope.ts';
export { Handles, HandlesUnread, NatsTransport, PassFaults } from './nats.strategy.ts';
export { servicePermissions } from './permissions.ts';
export { Responder } from './responder.ts';
