export { type AddressKind, classifyAddress } from './address.classifier.ts';
export { matchesDomain } from './allowance.ts';
export { Egress, egressFor } from './egress.ts';
export type { EgressOptions, EgressReply, EgressRequest, EgressStream } from './egress.types.ts';
export type { Fetch } from './fetch.adapter.ts';
export type { RequestBody } from './transport.ts';
