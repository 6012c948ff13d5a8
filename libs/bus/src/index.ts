export { Bus, type BusSettings, type RequestOptions } from './bus.ts';
export { type Envelope, failureOf, readRequest } from './envelope.ts';
export { Handles, NatsTransport, PassFaults } from './nats.transport.ts';
export { Responder } from './responder.ts';
