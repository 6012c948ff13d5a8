import { z } from 'zod';
import type { EgressReply } from '#egress';
import { detailOf, ProviderFailure } from '../chain/provider-failure.ts';
import type { ProviderHttp } from '../chain/provider-http.ts';

const CUT_ENDINGS = ['length', 'content_filter'];

const choice = z.looseObject({ finish_reason: z.string().nullish(), message: z.unknown() });
const completion = z.object({ choices: z.tuple([choice], choice) });

/** The message of an OpenAI-compatible chat completion, which can fail or stop short under 200. */
export function readChat<Shape extends z.ZodType>(
  http: ProviderHttp,
  reply: EgressReply,
  message: Shape,
): { said: z.output<Shape>; isCut: boolean } {
  const [first] = http.read(reply, completion).choices;
  if (first.finish_reason === 'error' || first.error) {
    throw new ProviderFailure('unavailable', `it broke off. ${detailOf(first.error)}`);
  }
  const said = message.safeParse(first.message);
  if (!said.success) throw new ProviderFailure('bad_reply', 'its message is not as expected');
  return { said: said.data, isCut: CUT_ENDINGS.includes(first.finish_reason ?? '') };
}
