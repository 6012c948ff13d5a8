// Generated from proto/toolplane/v1/hooks.proto.
import type { Shape } from '../shape.ts';
import { type CallContext, callContextShape } from './public-tools.ts';

/** What a PreToolUse hook is sent, over HTTP or NATS. */
export interface HookRequest {
  event: string;
  hook: string;
  tenant: string;
  call_id: string;
  tool: string;
  args: Record<string, unknown>;
  context: CallContext;
}
export const hookRequestShape: Shape<HookRequest> = {
  name: 'HookRequest',
  fields: [
    ['event', 'string'],
    ['hook', 'string'],
    ['tenant', 'string'],
    ['call_id', 'string'],
    ['tool', 'string'],
    ['args', 'object'],
    ['context', () => callContextShape],
  ],
};

/** An empty reply lets the call through. One with any other field refuses it. */
export interface HookReply {
  /** allow or deny. "block" means deny. */
  verdict: string;
  reason: string;
  /** Takes the place of the call's arguments. */
  args?: Record<string, unknown>;
}
export const hookReplyShape: Shape<HookReply> = {
  name: 'HookReply',
  fields: [
    ['verdict', 'string'],
    ['reason', 'string'],
    ['args', 'object', 'optional'],
  ],
};
