import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { type FailureKind, ProviderFailure } from '../chain/provider.failure.ts';
import { jsonPayload, type ProviderHttp } from '../chain/provider.http.ts';

const envelope = z.looseObject({
  base_resp: z.object({ status_code: z.number(), status_msg: z.string().default('') }).optional(),
});

const KINDS: Record<number, FailureKind> = {
  1000: 'unavailable',
  1001: 'unavailable',
  1002: 'rate_limited',
  1004: 'account',
  1008: 'account',
  2061: 'account',
  2153: 'account',
};

/** POSTs a body, or GETs without one. MiniMax reports most failures under HTTP 200. */
export async function callMiniMax<Shape extends z.ZodType>(
  http: ProviderHttp,
  path: string,
  body: JsonObject | undefined,
  shape: Shape,
): Promise<z.output<Shape>> {
  const request = body ? jsonPayload(http.withParams(body)) : { method: 'GET' };
  const reply = http.read(await http.send(path, request), envelope);
  const { status_code: code = 0, status_msg: message } = reply.base_resp ?? {};
  if (code !== 0) throw new ProviderFailure(KINDS[code] ?? 'rejected', `code ${code} ${message}`);
  const parsed = shape.safeParse(reply);
  if (parsed.success) return parsed.data;
  throw new ProviderFailure(
    'bad_reply',
    `its reply lacks ${parsed.error.issues[0]?.path.join('.')}`,
  );
}

const audioReply = z.object({ data: z.object({ audio: z.string().min(1) }) });

export async function miniMaxAudio(
  http: ProviderHttp,
  path: string,
  body: JsonObject,
): Promise<Buffer> {
  const { data } = await callMiniMax(http, path, { ...body, output_format: 'hex' }, audioReply);
  return Buffer.from(data.audio, 'hex');
}
