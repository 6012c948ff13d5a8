import type { CallResult, ToolSpec } from '#contracts';
import { ATTRIBUTE, counter, histogram, TOOL_DURATION_BUCKETS } from '#telemetry';

const recordDuration = histogram(
  'gen_ai.execute_tool.duration',
  'How long tool calls took, from their start record to their outcome',
  TOOL_DURATION_BUCKETS,
);
const countRedactions = counter('toolplane.redactions', 'Secrets removed from results');
const countRefusals = counter('toolplane.refusals', 'Calls that were refused before they ran');
const countAbandoned = counter('toolplane.abandoned_calls', 'Calls that a dead gateway left open');

export const toolTypeOf = ({ source }: ToolSpec): string =>
  source === 'mcp' ? 'extension' : 'function';

export function measureCall(
  tenant: string,
  tool: ToolSpec,
  result: CallResult,
  durationMs: number,
): void {
  recordDuration(durationMs / 1000, {
    [ATTRIBUTE.tenant]: tenant,
    [ATTRIBUTE.tool]: tool.name,
    ...(result.error && { [ATTRIBUTE.errorType]: result.error.code }),
  });
  if (result.redactions > 0) countRedactions(result.redactions, { [ATTRIBUTE.tenant]: tenant });
}

export function measureRefusal(tenant: string, code: string, journalled: boolean): void {
  countRefusals(1, { [ATTRIBUTE.tenant]: tenant, [ATTRIBUTE.errorType]: code, journalled });
}

export function measureAbandoned(tenant: string): void {
  countAbandoned(1, { [ATTRIBUTE.tenant]: tenant });
}
