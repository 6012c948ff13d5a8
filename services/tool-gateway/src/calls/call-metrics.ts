import type { CallResult, DecisionStep, ToolSpec, Units } from '#contracts';
import type { Decision } from '#policy-engine';
import { ATTRIBUTE, boundedLabel, counter, histogram, TOOL_DURATION_BUCKETS } from '#telemetry';

/** Tenants name their own tools, and each name costs a histogram. */
const OWN_TOOL_LABELS_MAX = 500;

const ownToolLabel = boundedLabel(OWN_TOOL_LABELS_MAX);
const recordDuration = histogram(
  'gen_ai.execute_tool.duration',
  'How long tool calls took, from their start record to their outcome',
  TOOL_DURATION_BUCKETS,
);
const countRedactions = counter('toolplane.redactions', 'Secrets removed from results');
const countRefusals = counter('toolplane.refusals', 'Calls that were refused before they ran');
const countShed = counter('toolplane.requests.shed', 'Requests that were shed at the door');
const countAbandoned = counter('toolplane.abandoned_calls', 'Calls that a dead gateway left open');
const countCost = counter('toolplane.usage.cost', 'What was charged, in the currency of prices');
const countUnits = counter('toolplane.usage.units', 'What was used, by unit');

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
    [ATTRIBUTE.tool]: tool.source === 'builtin' ? tool.name : ownToolLabel(tool.name),
    ...(result.error && { [ATTRIBUTE.errorType]: result.error.code }),
  });
  if (result.redactions > 0) countRedactions(result.redactions, { [ATTRIBUTE.tenant]: tenant });
}

/** Metrics are floats, and only for charts. */
export function measureUsage(
  tenant: string,
  { name, source }: Pick<ToolSpec, 'name'> & Partial<ToolSpec>,
  usage: Units = {},
  cost = '0',
): void {
  const tool = source === 'builtin' ? name : ownToolLabel(name);
  countCost(Number(cost), { [ATTRIBUTE.tenant]: tenant, [ATTRIBUTE.tool]: tool });
  for (const [unit, used] of Object.entries<number>({ ...usage })) {
    countUnits(used, { [ATTRIBUTE.tenant]: tenant, unit });
  }
}

const refuses = ({ effect }: DecisionStep): boolean => effect === 'deny' || effect === 'removed';

export function measureRefusal(
  tenant: string,
  code: string,
  journalled: boolean,
  decision?: Decision,
): void {
  const refusing = decision?.verdict === 'deny' ? decision.steps.findLast(refuses) : undefined;
  countRefusals(1, {
    [ATTRIBUTE.tenant]: tenant,
    [ATTRIBUTE.errorType]: code,
    reason: refusing?.step ?? code,
    journalled,
  });
}

export function measureShed(tenant: string, reason: string): void {
  countShed(1, { [ATTRIBUTE.tenant]: tenant, reason });
}

export function measureAbandoned(tenant: string): void {
  countAbandoned(1, { [ATTRIBUTE.tenant]: tenant });
}
