import { anthropicReader } from './anthropic-reader.ts';
import { audioReader, dashScopeReader, openRouterReader } from './compatible-readers.ts';
import { geminiReader } from './gemini-reader.ts';
import type { ReadingChain } from './reading.types.ts';

export const imageReadingChain: ReadingChain = {
  name: 'read_image',
  adapters: [geminiReader, anthropicReader, openRouterReader, dashScopeReader],
  timeoutMs: 120_000,
};

export const documentReadingChain: ReadingChain = {
  ...imageReadingChain,
  name: 'read_document',
  timeoutMs: 300_000,
};

export const audioReadingChain: ReadingChain = {
  name: 'read_audio',
  adapters: [
    geminiReader,
    audioReader('openai', 'gpt-audio-1.5'),
    audioReader('openai', 'gpt-transcribe'),
  ],
  adapterFor: audioReader,
  timeoutMs: 300_000,
};

export const videoReadingChain: ReadingChain = {
  name: 'read_video',
  adapters: [geminiReader],
  timeoutMs: 900_000,
};
