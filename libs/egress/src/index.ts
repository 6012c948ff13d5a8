export { matchesDomain } from './allowance.ts';
export { Egress, egressFor } from './egress.ts';
export type { EgressReply, EgressRequest, EgressStream } from './egress.types.ts';
export type { RequestBody } from './transport.ts';
export { isLoopback, isSafeFromOnlookers } from './loopback.ts';
