// Generated from proto/toolplane/internal/v1/erasure.proto.
import { operation, type Shape } from '#wire';
import { type Actor, actorShape } from './internal-admin.ts';

export interface PolicyErasureRequest {
  actor: Actor;
  tenant: string;
  user_id: string;
}
export const policyErasureRequestShape: Shape<PolicyErasureRequest> = {
  name: 'PolicyErasureRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['user_id', 'string'],
  ],
};

export interface PolicyErasureReply {
  credentials: number;
  /** Of requests for MCP servers, and of the history of their credentials. */
  payloads: number;
  access_requests: number;
}
export const policyErasureReplyShape: Shape<PolicyErasureReply> = {
  name: 'PolicyErasureReply',
  fields: [
    ['credentials', 'uint'],
    ['payloads', 'uint'],
    ['access_requests', 'uint'],
  ],
};

export const PolicyErasure = {
  /** Removes a user's credentials, and their name and text from requests for MCP servers. */
  eraseUser: operation({
    subject: 'toolplane.internal.v1.policy_erasure.erase_user',
    summary: "Removes a user's credentials, and their name and text from requests for MCP servers.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: policyErasureRequestShape,
    reply: policyErasureReplyShape,
    routes: [],
  }),
};
