import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { type FailureKind, ProviderFailure } from '../chain/provider-failure.ts';
import { jsonPayload, parseJson, type ProviderHttp } from '../chain/provider-http.ts';

const envelope = z.object({
  base_resp: z.object({ status_code: z.number(), status_msg: z.string().default('') }).optional(),
});

const KINDS: Record<number, FailureKind> = {
  1000: 'unavailable',
  1001: 'unavailable',
  1002: 'rate_limited',
  1004: 'account',
  1008: 'account',
  1024: 'unavailable',
  1033: 'unavailable',
  1039: 'rate_limited',
  1041: 'rate_limited',
  2045: 'rate_limited',
  2049: 'account',
  2056: 'account',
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
  const reply = await http.send(path, request);
  const { status_code: code = 0, status_msg: message } =
    envelope.safeParse(parseJson(reply.body)).data?.base_resp ?? {};
  if (code === 0) return http.read(reply, shape);
  const { kind, retryAfterMs } = http.failureOf(reply);
  const unlisted = reply.status < 300 ? 'rejected' : kind;
  throw new ProviderFailure(KINDS[code] ?? unlisted, `code ${code} ${message}`, retryAfterMs);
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
