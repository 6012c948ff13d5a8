import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { EgressReply } from '#egress';
import { ProviderFailure, retryAfterMsOf } from '../chain/provider-failure.ts';
import { jsonPayload, parseJson, type ProviderHttp } from '../chain/provider-http.ts';

export const FEISHU_CHANNELS = ['feishu', 'lark'] as const;
export const appIdSecret = (channel: string): string => `channels.${channel}.app_id`;

const PAGE_SIZE = 100;
const PAGES_MAX = 100;
const TOKENS_MAX = 1_000;
const RENEW_EARLY_MS = 180_000;
const BAD_TOKEN_CODES = new Set([99991661, 99991663, 99991668]);
/** Older routes send it under HTTP 400. */
const RATE_LIMIT_CODE = 99991400;
const ADVICE = new Map([
  [232011, 'Add the bot to the chat'],
  [99991672, 'Give the app the scope im:chat.members:read'],
]);

const envelope = z.object({ code: z.number(), msg: z.string().default('') });
const tokenReply = z.object({ tenant_access_token: z.string(), expire: z.number() });
const member = z.object({ member_id: z.string(), name: z.string().default('') });
const pageReply = z.object({
  data: z.object({
    items: z.array(member).nullish(),
    has_more: z.boolean().default(false),
    page_token: z.string().nullish(),
    trigger_security_conf_limit: z.boolean().default(false),
  }),
});

export interface Members {
  members: z.output<typeof member>[];
  /** False when the platform or the page limit cut the list. */
  complete: boolean;
}

const codeOf = (reply: EgressReply): number | undefined =>
  envelope.safeParse(parseJson(reply.body)).data?.code;

/** Feishu and Lark are one API on two hosts. A non-zero `code` is a failure under any status. */
export class FeishuClient {
  private readonly tokens = new LRUCache<string, { token: string; renewAt: number }>({
    max: TOKENS_MAX,
  });

  constructor(private readonly now: () => number = Date.now) {}

  async listMembers(http: ProviderHttp, appId: string, chatId: string): Promise<Members> {
    const members = new Map<string, Members['members'][number]>();
    const query = new URLSearchParams({ member_id_type: 'open_id', page_size: String(PAGE_SIZE) });
    const path = `/open-apis/im/v1/chats/${encodeURIComponent(chatId)}/members`;
    let complete = false;
    for (let pages = 0; pages < PAGES_MAX; pages += 1) {
      const { data } = http.read(
        await this.get(http, appId, `${path}?${query.toString()}`),
        pageReply,
      );
      for (const item of data.items ?? []) members.set(item.member_id, item);
      complete = !data.has_more && !data.trigger_security_conf_limit;
      if (!data.has_more || !data.page_token || data.page_token === query.get('page_token')) break;
      query.set('page_token', data.page_token);
    }
    return { members: [...members.values()], complete };
  }

  async token(http: ProviderHttp, appId: string, { renew = false } = {}): Promise<string> {
    const { baseUrl, key: appSecret } = http.account;
    const cacheKey = createHash('sha256')
      .update(`${baseUrl}\n${appId}\n${appSecret}`)
      .digest('hex');
    const cached = this.tokens.get(cacheKey);
    if (cached && !renew && this.now() < cached.renewAt) return cached.token;
    const payload = jsonPayload({ app_id: appId, app_secret: appSecret });
    const reply = await http.send('/open-apis/auth/v3/tenant_access_token/internal', payload);
    const { tenant_access_token: token, expire } = http.read(checked(http, reply), tokenReply);
    this.tokens.set(cacheKey, { token, renewAt: this.now() + expire * 1000 - RENEW_EARLY_MS });
    return token;
  }

  private async get(http: ProviderHttp, appId: string, path: string): Promise<EgressReply> {
    for (let renew = false; ; renew = true) {
      const token = await this.token(http, appId, { renew });
      const headers = { authorization: `Bearer ${token}` };
      const reply = await http.send(path, { method: 'GET', headers });
      if (renew || !BAD_TOKEN_CODES.has(codeOf(reply) ?? 0)) return checked(http, reply, token);
    }
  }
}

function checked(http: ProviderHttp, reply: EgressReply, token?: string): EgressReply {
  const { code = 0, msg = '' } = envelope.safeParse(parseJson(reply.body)).data ?? {};
  if (code === 0) return reply;
  const { kind, retryAfterMs } = http.failureOf(reply);
  const said = token ? msg.replaceAll(token, '[REDACTED]') : msg;
  const message = [`code ${code} ${said}`, ADVICE.get(code)].filter(Boolean).join('. ');
  if (code === RATE_LIMIT_CODE) {
    const waitMs = retryAfterMsOf(reply.headers['x-ogw-ratelimit-reset']);
    throw new ProviderFailure('rate_limited', message, waitMs);
  }
  throw new ProviderFailure(reply.status < 300 ? 'rejected' : kind, message, retryAfterMs);
}
