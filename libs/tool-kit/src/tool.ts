import type { z } from 'zod';
import type { Snapshot } from '#config';
import type {
  Caller,
  Capability,
  ErrorCode,
  FileChanges,
  JsonObject,
  MeterReading,
  OutputMessage,
  Progress,
  Result,
  ToolSpec,
  ToolTraits,
} from '#contracts';
import type { Excerpt } from '#scrubber';
import type { Workspace } from '#workspace';

/** A new field goes into the message in `proto/`, or it is lost on the way to the gateway. */
export interface ToolOutput extends OutputMessage {
  /** For a failure that has output worth keeping. `refuse` serves for any other. */
  error?: { code: ErrorCode; message: string; url?: string };
  /** Added in the gateway, for the call's record alone. */
  changes?: FileChanges;
}

export interface ToolContext<Settings = JsonObject> {
  /** The call's id in the journal. It stays the same if the call is resumed or run again. */
  recordId: string;
  caller: Caller;
  snapshot: Snapshot;
  settings: Settings;
  workspace: Workspace;
  /** The instance that `heldBy` named, when that one has gone. */
  goneInstance?: string;
  /** Aborts when the call is cancelled or its time is up. */
  signal: AbortSignal;
  /** `part` is for a message that was cut out of a longer text, and takes its place. */
  progress: (progress: Progress, part?: Excerpt) => void;
  /** Has the gateway remove a value from this call's result. The value is never stored. */
  scrub: (value: string) => void;
  /**
   * Reports what the tool has used. Work that outlives the call may go on reporting, and `onSpent`
   * then hears if a budget has run out.
   */
  meter: (reading: MeterReading, onSpent?: (cause: string) => void) => void;
  /** Adds an event to the call's stream, and resolves once it is committed. Metadata only. */
  audit: (type: string, data: JsonObject) => Promise<void>;
  /**
   * Puts MCP requests to the caller, by key, and resolves with a response to each. One question is
   * open at a time. It rejects when `withdrawn` aborts, and may never settle once the call has ended.
   */
  ask: (requests: JsonObject, withdrawn: AbortSignal) => Promise<JsonObject>;
}

export type ToolReference = Pick<ToolSpec, 'name' | 'source' | 'upstream'>;

export interface Tool<Uses = unknown, Args = unknown, Settings = unknown> extends ToolTraits {
  name: string;
  description: string;
  /** Left out, it is inferred from the name. */
  capability?: Capability;
  groups?: string[];
  input: z.ZodType<Args>;
  /** The tool's entry under `settings`. It must accept `{}`. */
  settings?: z.ZodType<Settings>;
  /** The longest that a call may take: 60 s unless given. */
  timeoutMs?: number;
  run(args: Args, context: ToolContext<Settings>, uses: Uses): Promise<Result<ToolOutput>>;
}

/** One schema gives the arguments' validation, their types and the contract that models see. */
export const defineTool = <Args, Settings = JsonObject, Uses = unknown>(
  tool: Tool<Uses, Args, Settings>,
): Tool<Uses, Args, Settings> => tool;
