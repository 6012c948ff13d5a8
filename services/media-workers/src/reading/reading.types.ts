import type { Adapter, Chain } from '../chain/chain.types.ts';
import { ProviderFailure } from '../chain/provider-failure.ts';
import { type MediaFile, megabytes } from '../files/media-file.ts';

export interface Reading {
  prompt: string;
  file: MediaFile;
}

export interface ReadAnswer {
  text: string;
  /** The model stopped before it was done, mostly at its limit of tokens. */
  isCut: boolean;
}

export type Reader = Adapter<Reading, ReadAnswer>;
export type ReadingChain = Chain<Reading, ReadAnswer>;

export const COMMON_IMAGES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** Why a reader that takes these types, up to this size, cannot take the file. */
export function unfit(file: MediaFile, types: string[], bytesMax: number): string | undefined {
  if (!types.includes(file.mimeType)) return `it does not read ${file.mimeType}`;
  return file.size > bytesMax ? `it reads at most ${megabytes(bytesMax)}` : undefined;
}

export function answerOf(text: string | null | undefined, isCut: boolean): ReadAnswer {
  if (text?.trim()) return { text, isCut };
  const reason = isCut ? 'it was cut off before its answer began' : 'its answer was empty';
  throw new ProviderFailure('rejected', reason);
}
