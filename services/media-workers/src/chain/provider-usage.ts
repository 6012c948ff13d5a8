import { z } from 'zod';
import { counter, histogram, type Span, TOOL_DURATION_BUCKETS } from '#telemetry';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

const count = z.number().min(0).optional().catch(undefined);
const usageReply = z.object({
  usage: z
    .object({
      prompt_tokens: count,
      input_tokens: count,
      total_input_tokens: count,
      completion_tokens: count,
      output_tokens: count,
      total_output_tokens: count,
    })
    .optional(),
  usageMetadata: z
    .object({ promptTokenCount: count, candidatesTokenCount: count, thoughtsTokenCount: count })
    .optional(),
});

export function usageIn(reply: unknown): Usage {
  const { usage = {}, usageMetadata = {} } = usageReply.safeParse(reply).data ?? {};
  const input = usage.prompt_tokens ?? usage.input_tokens ?? usage.total_input_tokens;
  const output = usage.completion_tokens ?? usage.output_tokens ?? usage.total_output_tokens;
  const { candidatesTokenCount = 0, thoughtsTokenCount = 0 } = usageMetadata;
  return {
    inputTokens: input ?? usageMetadata.promptTokenCount ?? 0,
    outputTokens: output ?? candidatesTokenCount + thoughtsTokenCount,
  };
}

const recordDuration = histogram(
  'toolplane.provider.duration',
  'How long each attempt at a provider took, by outcome.',
  TOOL_DURATION_BUCKETS,
);
const countTokens = counter('toolplane.provider.tokens', 'Tokens that providers reported.');
const countFallbacks = counter(
  'toolplane.provider.fallbacks',
  'How often a chain passed over a provider that failed or was resting.',
);

export function recordFallback(chain: string, provider: string): void {
  countFallbacks(1, { chain, provider });
}

export function recordAttempt(
  span: Span,
  labels: Record<string, string>,
  attempt: { outcome: string; seconds: number; usage: Usage },
): void {
  recordDuration(attempt.seconds, { ...labels, outcome: attempt.outcome });
  const tokens = { input: attempt.usage.inputTokens, output: attempt.usage.outputTokens };
  for (const [type, amount] of Object.entries(tokens)) {
    if (amount === 0) continue;
    span.setAttribute(`gen_ai.usage.${type}_tokens`, amount);
    countTokens(amount, { ...labels, 'gen_ai.token.type': type });
  }
}
