import type { Invocation, Reporter, ToolOutput, ToolRunner } from '#tool-kit';
import type { Admitted } from './attempt.ts';
import type { Catalogue } from './catalogue/catalogue.ts';
import type { OwnedCall } from './live-call.ts';

/** All that the hosted tools add to the path of a call. A class, so that it can be injected. */
export abstract class Extensions {
  abstract readonly catalogue: Catalogue;
  /** The tools that run in this process. */
  abstract readonly runners: ToolRunner[];
  /** Rejects with `quota_exceeded` a call that is sure to find no room. Undefined if none is needed. */
  abstract readonly checkRoom: (attempt: Admitted) => Promise<void> | undefined;
  /** Wraps a tool's run, wherever it is hosted. */
  abstract readonly aroundRun: (
    call: OwnedCall,
    reporter: Reporter,
    run: () => Promise<ToolOutput>,
  ) => Promise<ToolOutput>;
  /** Hears a tool's output before it is scrubbed. */
  abstract readonly noteOutput: (output: ToolOutput, invocation: Invocation) => void;
  /** Ends before anyone is shown a result that a secret was taken out of. */
  abstract readonly noteRedaction: (invocation: Invocation) => Promise<void>;
}
