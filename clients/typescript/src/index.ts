export {
  Calls,
  Deliveries,
  Fault,
  isFault,
  messageOf,
  Runs,
  Sessions,
  Tools,
  Workspace,
} from './wire/index.ts';
export { headOf, parseExactJson, stringifyJson } from './wire/index.ts';
export type {
  CallResult,
  Question,
  CheckResult,
  ErrorCode,
  LeasedDelivery,
  LeasedRun,
  ListedTool,
  Operation,
  PromptFile,
  Restoration,
  UploadedFile,
  WorkspaceCheckpoint,
} from './wire/index.ts';
export type { Answer, CallOptions, Context, ToolCall } from './call.types.ts';
export { connect, type ConnectOptions } from './connect.ts';
export type { FileContent } from './files/files.ts';
export type { Image, View } from './files/view.ts';
export * from './formats/anthropic-format.ts';
export type { ModelCall } from './formats/model-call.ts';
export * from './formats/openai-format.ts';
export type { RequestOptions } from './requester.ts';
export type { RetryPolicy } from './retry.ts';
export type { ToolplaneClient } from './toolplane-client.ts';
export type { NatsLike, NatsOptions } from './transports/nats-transport.ts';
export type { WorkOptions } from './work/claiming.ts';
export type { RunHandler } from './work/run-holder.ts';
export type { DeliveryHandler, DeliveryOptions, TurnOptions } from './work/workers.ts';
