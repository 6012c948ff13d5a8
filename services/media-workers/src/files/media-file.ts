import { Fault } from '#contracts';
import { missingFrom, type Workspace } from '#workspace';
import { type FileType, SNIFF_BYTES, typeOf } from './file-type-sniffer.ts';

/** A file that can be streamed any number of times, typed by its content. */
export interface MediaFile extends FileType {
  name: string;
  size: number;
  chunks: () => AsyncIterable<Buffer>;
  close: () => Promise<void>;
}

export const megabytes = (bytes: number): string => `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;

export async function openMediaFile(
  workspace: Workspace,
  path: string,
  bytesMax: number,
): Promise<MediaFile> {
  const file = await workspace.open(path);
  if (!file) throw await missingFrom(workspace, path);
  try {
    if (file.size === 0) throw new Fault('tool_failed', `${path} is empty.`);
    if (file.size > bytesMax) {
      const sizes = `${megabytes(file.size)}, and the limit is ${megabytes(bytesMax)}`;
      throw new Fault('too_large', `${path} is too large: ${sizes}. Use a smaller file.`);
    }
    return {
      ...(await typeOf(await file.read(0, SNIFF_BYTES))),
      name: path,
      size: file.size,
      chunks: () => file.chunks(),
      close: () => file.close(),
    };
  } catch (error) {
    await file.close();
    throw error;
  }
}
