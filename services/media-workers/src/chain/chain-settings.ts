import { z } from 'zod';
import { own } from '#config';
import { isJsonObject, type JsonObject } from '#contracts';
import type { Adapter, Chain, Step } from './chain.types.ts';

const ATTEMPTS_MAX = 5;
const TIMEOUT_SECONDS_MAX = 1_800;
const STEPS_MAX = 16;

const providerSettings = z.strictObject({
  enabled: z.boolean().optional(),
  model: z.string().min(1).optional(),
  voice: z.string().min(1).optional().describe('For tts.'),
  timeout: z.number().positive().max(TIMEOUT_SECONDS_MAX).optional().describe('In seconds.'),
  max_retries: z.int().min(0).max(ATTEMPTS_MAX).optional().describe('Attempts in all.'),
  params: z.record(z.string(), z.unknown()).optional().describe('Laid over the request body.'),
});

export const searchProviderSettings = providerSettings
  .pick({ enabled: true, timeout: true, max_retries: true, params: true })
  .extend({ max_results: z.int().min(1).optional() });

export type ProviderSettings = z.output<typeof providerSettings> & { max_results?: number };

export const providerOrder = z
  .array(z.string())
  .optional()
  .describe('These first, then the others in their default order. Unknown names are ignored.');

const commonFields = {
  provider_order: providerOrder,
  providers: z
    .array(providerSettings.extend({ provider: z.string().min(1) }))
    .max(STEPS_MAX)
    .optional()
    .describe('The whole chain, in order. Providers that it leaves out are not tried.'),
};

export type ChainSettings = z.output<z.ZodObject<typeof commonFields>> & JsonObject;

/** The settings of a tool that runs this chain. */
export function chainSettings(chain: Chain<never, unknown>): z.ZodObject<typeof commonFields> {
  const sections = chain.adapters.map(({ provider }) => [provider, providerSettings.optional()]);
  const named: object = Object.fromEntries(sections);
  return z.strictObject({ ...named, ...commonFields });
}

export function stepsOf<Request, Output>(
  chain: Chain<Request, Output>,
  settings: ChainSettings,
): Step<Request, Output>[] {
  const sectionOf = (provider: string): ProviderSettings => {
    const section = own(settings, provider);
    return isJsonObject(section) ? section : {};
  };
  if (settings.providers?.length) {
    return settings.providers.map(({ provider, ...entry }) => ({
      adapter: adapterOf(chain, provider),
      settings: { ...sectionOf(provider), ...entry },
    }));
  }
  const steps = chain.adapters.map((adapter) => ({
    adapter,
    settings: sectionOf(adapter.provider),
  }));
  return prefer(steps, settings.provider_order ?? []);
}

/** Moves the named providers to the front, in that order. */
export function prefer<Request, Output>(
  steps: Step<Request, Output>[],
  providers: string[],
): Step<Request, Output>[] {
  const preferred = providers.flatMap((provider) =>
    steps.filter(({ adapter }) => adapter.provider === provider),
  );
  return [...new Set([...preferred, ...steps])];
}

function adapterOf<Request, Output>(
  chain: Chain<Request, Output>,
  provider: string,
): Adapter<Request, Output> {
  const known = chain.adapters.find((adapter) => adapter.provider === provider);
  const reason = `it has no adapter for ${chain.name}`;
  const unable = { provider, declines: () => reason, run: () => Promise.reject(new Error(reason)) };
  return known ?? chain.adapterFor?.(provider) ?? unable;
}
