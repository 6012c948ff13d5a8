import {
  decode,
  type McpAccessRequest,
  type McpAccessRequested,
  mcpAccessRequestShape,
  type McpAccessReviewed,
  ok,
  refuse,
} from '#contracts';
import type { Decider } from '#event-store';

type Requester = Pick<McpAccessRequest, 'user_id' | 'reason'>;

export type AccessCommand =
  | { type: 'request'; data: McpAccessRequested; requester: Requester }
  | { type: 'review'; status: 'approved' | 'rejected'; data: McpAccessReviewed; note: string };

export type AccessEvent =
  | { type: 'requested'; data: McpAccessRequested; payload?: Requester }
  | { type: 'approved' | 'rejected'; data: McpAccessReviewed; payload?: { note: string } };

/** The state has no `id`, which is the stream's. */
export const accessRequestDecider: Decider<
  McpAccessRequest | undefined,
  AccessCommand,
  AccessEvent
> = {
  streamType: 'mcp_access',
  initial: undefined,

  decide(command, request) {
    if (command.type === 'request') {
      return ok(
        request ? [] : [{ type: 'requested', data: command.data, payload: command.requester }],
      );
    }
    if (!request) return refuse('not_found', 'There is no such access request.');
    const { status, data, note } = command;
    // Saying the same again changes nothing, and does not bring back a grant that was removed since.
    if (request.status === status) return ok([]);
    if (request.status !== 'pending') {
      const { status: verdict, reviewed_by } = request;
      return refuse('conflict', `This request was already ${verdict} by ${reviewed_by}.`);
    }
    if (status === 'approved' && request.scope === 'user' && request.user_id === '') {
      return refuse(
        'conflict',
        "This user's data was erased, so the request can only be rejected.",
      );
    }
    const tool_allow = data.tool_allow.length > 0 ? data.tool_allow : request.tool_allow;
    return ok([{ type: status, data: { ...data, tool_allow }, payload: { note } }]);
  },

  evolve(request, { type, data, payload }) {
    const status = type === 'requested' ? 'pending' : type;
    return decode(mcpAccessRequestShape, { ...request, ...data, ...payload, status });
  },
};
