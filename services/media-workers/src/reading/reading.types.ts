import type { Adapter, Chain } from '../chain/chain.types.ts';
import { ProviderFailure } from '../chain/provider.failure.ts';
import { type MediaFile, megabytes } from '../files/media-file.ts';

export interface Reading {
  prompt: string;
  file: MediaFile;
}

export type Reader = Adapter<Reading, string>;
export type ReadingChain = Chain<Reading, string>;

export const COMMON_IMAGES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** Why a reader that takes these types, up to this size, cannot take the file. */
export function unfit(file: MediaFile, types: string[], bytesMax: number): string | undefined {
  if (!types.includes(file.mimeType)) return `it does not read ${file.mimeType}`;
  return file.size > bytesMax ? `it reads at most ${megabytes(bytesMax)}` : undefined;
}

export function requireText(text: string | null | undefined): string {
  if (!text?.trim()) throw new ProviderFailure('rejected', 'its answer was empty');
  return text;
}
