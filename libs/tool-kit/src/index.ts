export { fromAliasArguments } from './arguments/alias-arguments.ts';
export { checkArguments, compileSchema } from './arguments/check-arguments.ts';
export { inferCapability } from './capability.ts';
export { inParts, joinParts } from './excerpts.ts';
export { dropUnsafeTail, encodedBytes, fitOutput, headWithin } from './fit-output.ts';
export { lateReadingsOf, sendReadings } from './hosting/late-readings.ts';
export { RemoteTools } from './hosting/remote-tools.ts';
export {
  failedOutput,
  type Invocation,
  type Reporter,
  runInvocation,
  workspaceOf,
} from './hosting/invocation.ts';
export { ToolHost } from './hosting/tool-host.ts';

export { bindPack, definePack, specsOf, type ToolRunner } from './pack.ts';
export { defineTool, type ToolContext, type ToolOutput, type ToolReference } from './tool.ts';
export { cut } from './cut.ts';
export { timeOfRecord } from './record-time.ts';
export { spellsOut, STRUCTURE_HEADING } from './structure.ts';
export { teamFileFor } from './team-file.ts';
export { markUntrusted, withEndMark, withoutUntrustedMark } from './untrusted.ts';
