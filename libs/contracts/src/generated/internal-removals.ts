// Generated from proto/toolplane/internal/v1/removals.proto.
import { operation, type Shape } from '#wire';
import { type SecretsReply, secretsReplyShape } from './internal-policy.ts';
import { type Done, doneShape } from './internal-policy.ts';

export interface RemovalClaimant {
  service: string;
  replica: string;
}
export const removalClaimantShape: Shape<RemovalClaimant> = {
  name: 'RemovalClaimant',
  fields: [
    ['service', 'string'],
    ['replica', 'string'],
  ],
};

export interface Removal {
  tenant: string;
  revision: number;
  /** The one that named the tenant's folders. */
  naming_key: string;
}
export const removalShape: Shape<Removal> = {
  name: 'Removal',
  fields: [
    ['tenant', 'string'],
    ['revision', 'uint'],
    ['naming_key', 'string'],
  ],
};

export interface RemovalClaim {
  removal?: Removal;
  /** There is a removal, but it is too fresh, or another replica has it. */
  ask_again: boolean;
}
export const removalClaimShape: Shape<RemovalClaim> = {
  name: 'RemovalClaim',
  fields: [
    ['removal', () => removalShape, 'optional'],
    ['ask_again', 'bool'],
  ],
};

export interface FinishedRemoval {
  service: string;
  revision: number;
}
export const finishedRemovalShape: Shape<FinishedRemoval> = {
  name: 'FinishedRemoval',
  fields: [
    ['service', 'string'],
    ['revision', 'uint'],
  ],
};

export const Removals = {
  /** Gives one replica the service's part of the oldest removal, or extends its claim to it. From its first request on, a service has a part in every removal. */
  claim: operation({
    subject: 'toolplane.internal.v1.removals.claim',
    summary: "Gives one replica the service's part of the oldest removal, or extends its claim to it. From its first request on, a service has a part in every removal.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["mcp-manager","media-workers","subagent-supervisor","team-board"]},
    request: removalClaimantShape,
    reply: removalClaimShape,
    routes: [],
  }),
  /** The key to the removed tenant's stored text, until mcp-manager has finished its part. */
  getRemovedKey: operation({
    subject: 'toolplane.internal.v1.removals.get_removed_key',
    summary: "The key to the removed tenant's stored text, until mcp-manager has finished its part.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["mcp-manager"]},
    request: removalShape,
    reply: secretsReplyShape,
    routes: [],
  }),
  finish: operation({
    subject: 'toolplane.internal.v1.removals.finish',
    summary: "",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["mcp-manager","media-workers","subagent-supervisor","team-board"]},
    request: finishedRemovalShape,
    reply: doneShape,
    routes: [],
  }),
};
