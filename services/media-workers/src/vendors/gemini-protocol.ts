import { z } from 'zod';
import { detailOf, ProviderFailure } from '../chain/provider-failure.ts';
import type { ProviderHttp } from '../chain/provider-http.ts';
import { pollUntil } from '../chain/provider-poll.ts';

const part = z.object({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  inlineData: z.object({ data: z.string() }).optional(),
});
type Part = z.output<typeof part>;

const candidate = z.object({
  finishReason: z.string().optional(),
  content: z.object({ parts: z.array(part).optional() }).optional(),
});

export const geminiReply = z.object({
  candidates: z.array(candidate).optional(),
  promptFeedback: z.object({ blockReason: z.string().optional() }).optional(),
});

export const generatePath = (model: string): string =>
  `/models/${encodeURIComponent(model.replace(/^models\//, ''))}:generateContent`;

/** The answer without the model's thoughts. Gemini refuses with HTTP 200, which this throws. */
export function answerParts({ candidates, promptFeedback }: z.output<typeof geminiReply>): Part[] {
  const { finishReason = 'STOP', content } = candidates?.[0] ?? {};
  const finished = finishReason === 'STOP' || finishReason === 'MAX_TOKENS';
  const refusal = promptFeedback?.blockReason ?? (finished ? undefined : finishReason);
  if (refusal !== undefined) throw new ProviderFailure('rejected', `it refused: ${refusal}`);
  return (content?.parts ?? []).filter(({ thought }) => !thought);
}

export const textOf = (parts: Part[]): string => parts.map(({ text = '' }) => text).join('');

export const remoteFile = z.looseObject({
  name: z.string().regex(/^files\/[\w-]+$/),
  uri: z.string().optional(),
  state: z.string().optional(),
});

/** A file can be neither read nor downloaded while Gemini is still processing it. */
export async function untilActive(http: ProviderHttp, name: string): Promise<void> {
  const file = await pollUntil(http.signal, async () => {
    const latest = await http.get(`/${name}`, remoteFile.partial());
    return latest.state === 'PROCESSING' ? undefined : latest;
  });
  if (file.state === 'FAILED') {
    throw new ProviderFailure('rejected', `it could not process the file. ${detailOf(file)}`);
  }
}
