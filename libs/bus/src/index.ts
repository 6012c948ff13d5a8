export { Bus, type BusSettings } from './bus.ts';
export { type Envelope, failureOf, readRequest } from './envelope.ts';
export { Handles, HandlesUnread, NatsTransport, PassFaults } from './nats.strategy.ts';
export { Responder } from './responder.ts';
