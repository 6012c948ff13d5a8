import { own } from '#config';
import type { FailureKind } from './provider-failure.ts';

export interface ProviderFacts {
  baseUrl?: string;
  /** The tenant secret that holds its key. A provider without one needs no key. */
  secret?: string;
  headers(key: string): Record<string, string>;
  /** A free GET that shows whether the key works. */
  probePath?: string;
  /** Words in an error reply that mean something other than its HTTP status does. */
  marks?: Record<string, FailureKind>;
  /** In OpenTelemetry's conventions, where that is not our name for it. */
  telemetryName?: string;
}

export const bearer = (key: string): Record<string, string> =>
  key === '' ? {} : { authorization: `Bearer ${key}` };
const keyIn = (header: string) => (key: string) => ({ [header]: key });
const none = (): Record<string, string> => ({});

const search = (id: string, baseUrl: string, headers: ProviderFacts['headers']): ProviderFacts => ({
  baseUrl,
  secret: `tools.web.${id}.api_key`,
  headers,
});

const media = (id: string, facts: Partial<ProviderFacts>): ProviderFacts => ({
  secret: `providers.${id}.api_key`,
  headers: bearer,
  probePath: '/models',
  ...facts,
});

export const CATALOGUE: Record<string, ProviderFacts> = {
  exa: search('exa', 'https://api.exa.ai', keyIn('x-api-key')),
  tavily: search('tavily', 'https://api.tavily.com', bearer),
  brave: {
    ...search('brave', 'https://api.search.brave.com', keyIn('x-subscription-token')),
    marks: { SUBSCRIPTION_TOKEN_INVALID: 'account' },
  },
  duckduckgo: { baseUrl: 'https://html.duckduckgo.com', headers: none },
  openai: media('openai', {
    baseUrl: 'https://api.openai.com/v1',
    marks: { insufficient_quota: 'account', billing_hard_limit_reached: 'account' },
  }),
  gemini: media('gemini', {
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    headers: keyIn('x-goog-api-key'),
    marks: { API_KEY_INVALID: 'account' },
    telemetryName: 'gcp.gemini',
  }),
  anthropic: media('anthropic', {
    baseUrl: 'https://api.anthropic.com/v1',
    headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
    marks: { 'credit balance is too low': 'account' },
  }),
  openrouter: media('openrouter', {
    baseUrl: 'https://openrouter.ai/api/v1',
    probePath: '/key',
    // Moderation answers 403.
    marks: { flagged: 'rejected' },
  }),
  minimax: media('minimax', { baseUrl: 'https://api.minimax.io', probePath: '/v1/models' }),
  dashscope: media('dashscope', {
    baseUrl: 'https://dashscope-intl.aliyuncs.com',
    probePath: '/compatible-mode/v1/models',
    marks: { Arrearage: 'account' },
  }),
  byteplus: media('byteplus', {
    baseUrl: 'https://ark.ap-southeast.bytepluses.com/api/v3',
    probePath: '/contents/generations/tasks?page_size=1',
    marks: { ModelNotOpen: 'account' },
  }),
  elevenlabs: media('elevenlabs', {
    baseUrl: 'https://api.elevenlabs.io/v1',
    headers: keyIn('xi-api-key'),
    marks: {
      invalid_api_key: 'account',
      quota_exceeded: 'account',
      paid_plan_required: 'rejected',
    },
  }),
  edge: { baseUrl: 'wss://speech.platform.bing.com', headers: none },
  telegram: {
    baseUrl: 'https://api.telegram.org',
    secret: 'channels.telegram.token',
    headers: none,
  },
  feishu: {
    baseUrl: 'https://open.feishu.cn',
    secret: 'channels.feishu.app_secret',
    headers: none,
  },
  lark: {
    baseUrl: 'https://open.larksuite.com',
    secret: 'channels.lark.app_secret',
    headers: none,
  },
};

export const isCatalogued = (provider: string): boolean => own(CATALOGUE, provider) !== undefined;

/** Any other name is an OpenAI-compatible server whose base URL the master has set. */
export const factsOf = (provider: string): ProviderFacts =>
  own(CATALOGUE, provider) ?? media(provider, {});
