import { z } from 'zod';
import { isFault, ok, refuse, type Result } from '#contracts';
import type { ToolContext, ToolOutput } from '#tool-kit';
import { type Answer, withNotes } from '../chain/chain-runner.ts';
import type { SpooledFile } from '../files/spool.ts';

const HASH_LENGTH = 16;
const HINT_LENGTH_MAX = 40;

export const filenameHint = z.string().max(255).optional().describe("Starts the file's name.");

/** Saves a generated file under a name made from its content, so equal files are one. */
export async function saveGenerated(
  answer: Result<Answer<SpooledFile>>,
  { workspace }: Pick<ToolContext, 'workspace'>,
  { folder, hint = '' }: { folder: string; hint?: string },
): Promise<Result<ToolOutput>> {
  if (!answer.ok) return answer;
  const { provider, model, output: file, notes } = answer.value;
  try {
    const name = [slugOf(hint), file.sha256.slice(0, HASH_LENGTH)].filter(Boolean).join('-');
    const { path, size } = await workspace.write(
      `${folder}/${name}.${file.extension}`,
      file.chunks(),
    );
    const saved = `Saved in the workspace (${file.mimeType}, ${size} bytes, by ${provider}).`;
    return ok({
      forLlm: withNotes(`MEDIA:${path}\n${saved}`, notes),
      structured: { path, provider, model },
      media: [{ path, mime_type: file.mimeType, size }],
      deliver: true,
    });
  } catch (error) {
    if (!isFault(error)) throw error;
    const paid = `The file was made by ${provider}, which may charge for it, but it was not saved.`;
    return refuse(error.code, `${paid} ${error.message}`);
  } finally {
    await file.close();
  }
}

function slugOf(hint: string): string {
  const words = hint.replace(/\.\w{2,4}$/, '').match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return Array.from(words.join('-').toLowerCase()).slice(0, HINT_LENGTH_MAX).join('');
}
