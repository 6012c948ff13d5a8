import type { ProviderHttp } from './provider-http.ts';
import type { ProviderSettings } from './chain-settings.ts';

/** Translates one job for one provider. Keys, timeouts and fallback are the chain's. */
export interface Adapter<Request, Output> {
  provider: string;
  /** The `gen_ai.operation.name` of its spans, where the conventions have one. */
  operation?: 'chat' | 'embeddings' | 'generate_content';
  /** The default, which settings replace. */
  model?: string;
  /** Why this request cannot go to this provider. Nothing is sent then. */
  declines?: (request: Request, model: string) => string | undefined;
  run: (request: Request, attempt: Attempt) => Promise<Output>;
}

export interface Attempt {
  http: ProviderHttp;
  model: string;
  settings: ProviderSettings;
  /** Tells the model where the answer is not what was asked for. */
  note: (sentence: string) => void;
}

export interface Chain<Request, Output> {
  name: string;
  /** In their default order. */
  adapters: Adapter<Request, Output>[];
  /** For each attempt, unless settings say otherwise. */
  timeoutMs: number;
  /** Each request may be billed, so none is ever sent a second time. */
  paid?: boolean;
  /** Serves a provider that settings name and no adapter does. */
  adapterFor?: (provider: string) => Adapter<Request, Output>;
}

/** An adapter with the settings that apply to it. */
export interface Step<Request, Output> {
  adapter: Adapter<Request, Output>;
  settings: ProviderSettings;
  otherUrl?: string;
}

export const modelOf = ({ adapter, settings }: Step<never, unknown>): string =>
  settings.model ?? adapter.model ?? '';
