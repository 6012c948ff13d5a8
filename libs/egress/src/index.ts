export { matchesDomain } from './allowance.ts';
export { Egress, egressFor } from './egress.ts';
export type { EgressReply, EgressRequest, EgressStream } from './egress.types.ts';
export { Gate } from './gate/gate.ts';
export { authorityOf, type HostContact, type NetworkRules } from './gate/pass.ts';
export type { RequestBody } from './transport.ts';
export { isLoopback, isSafeFromOnlookers } from './loopback.ts';
