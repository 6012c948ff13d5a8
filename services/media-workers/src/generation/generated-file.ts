import type { Adapter, Chain } from '../chain/chain.types.ts';
import { ProviderFailure } from '../chain/provider.failure.ts';
import { type Content, spool, type SpooledFile } from '../files/spool.ts';

export type MediaKind = 'image' | 'audio' | 'video';

export type Generator<Request> = Adapter<Request, Content>;
export type GenerationChain<Request> = Chain<Request, SpooledFile>;

/** Takes in what a provider sent, and fails if that is not the kind of file that was asked for. */
export async function receive(kind: MediaKind, content: Content): Promise<SpooledFile> {
  const file = await spool(content);
  if (file.mimeType.startsWith(`${kind}/`)) return file;
  await file.close();
  const found = file.size === 0 ? 'an empty file' : file.mimeType;
  throw new ProviderFailure('bad_reply', `it sent ${found} instead of ${kind}`);
}

export function producing<Request>(
  kind: MediaKind,
  generators: Generator<Request>[],
): Adapter<Request, SpooledFile>[] {
  return generators.map((generator) => ({
    provider: generator.provider,
    declines: generator.declines,
    get model() {
      return generator.model;
    },
    run: async (request, attempt) => receive(kind, await generator.run(request, attempt)),
  }));
}

export const longerThan = (lengthMax: number, text: string): string | undefined =>
  text.length > lengthMax ? `it takes at most ${lengthMax} characters` : undefined;
