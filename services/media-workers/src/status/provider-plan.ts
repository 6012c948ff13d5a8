import { agentOf, memoryFor, settingsFor } from '#config';
import { type ChainSettings, stepsOf } from '../chain/chain-settings.ts';
import { modelOf, type Step } from '../chain/chain.types.ts';
import type { Tenancy } from '../chain/provider-account.ts';
import { FEISHU_CHANNELS } from '../chat/feishu-client.ts';
import { effectChain, effectSteps, musicChain } from '../generation/audio/audio-adapters.ts';
import { imageChain } from '../generation/image/image-adapters.ts';
import { speechChain, speechSettings, speechSteps } from '../generation/speech/speech-chain.ts';
import { videoChain } from '../generation/video/video-chain.ts';
import * as reading from '../reading/reading-chains.ts';
import { searchChain, searchSteps } from '../search/search-chain.ts';

export interface PlannedProvider {
  tool: string;
  provider: string;
  model: string;
  enabled: boolean;
  otherUrl?: string;
}

const ORDINARY_CHAINS = [
  imageChain,
  videoChain,
  reading.imageReadingChain,
  reading.audioReadingChain,
  reading.videoReadingChain,
  reading.documentReadingChain,
];

const planned = (tool: string, steps: Step<never, unknown>[]): PlannedProvider[] =>
  steps.map((step) => ({
    tool,
    provider: step.adapter.provider,
    model: modelOf(step),
    enabled: step.settings.enabled !== false,
  }));

/** Every tool's providers, in the order in which this agent's calls would try them. */
export function planProviders(tenancy: Tenancy, agentId: string): PlannedProvider[] {
  const { snapshot } = tenancy;
  const settingsOf = (tool: string): ChainSettings => settingsFor(snapshot, agentId, tool).value;
  const agent = agentOf(snapshot, agentId);
  const speech = speechSettings.parse(settingsOf(speechChain.name));
  const memory = memoryFor(snapshot, agentId);
  const only = { model: '', enabled: true };
  return [
    ...planned(searchChain.name, searchSteps(settingsOf(searchChain.name))),
    ...planned(speechChain.name, speechSteps(tenancy, speech, { model: agent?.tts_model_id })),
    ...planned(musicChain.name, stepsOf(musicChain, settingsOf(musicChain.name))),
    ...planned(effectChain.name, effectSteps(settingsOf(musicChain.name))),
    ...ORDINARY_CHAINS.flatMap((chain) =>
      planned(chain.name, stepsOf<never, unknown>(chain, settingsOf(chain.name))),
    ),
    {
      tool: 'embeddings',
      provider: memory.embedding_provider,
      model: memory.embedding_model,
      enabled: memory.enabled,
      otherUrl: memory.embedding_api_base,
    },
    { tool: 'create_forum_topic', provider: 'telegram', ...only },
    ...FEISHU_CHANNELS.map((provider) => ({ tool: 'list_group_members', provider, ...only })),
  ];
}
