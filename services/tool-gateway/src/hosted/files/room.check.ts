import { isFault } from '#contracts';
import type { VirtualFiles } from '#file-tools';
import { EXCERPT_CHARACTERS_MAX } from '#journal';
import { workspaceOf } from '#tool-kit';
import { ENTRY_BYTES } from '#workspace';

import type { Extensions } from '../../calls/extensions.ts';

export const GENERATORS = new Set(['create_image', 'create_audio', 'create_video', 'tts']);

const writeNothing = (): Promise<void> => Promise.resolve();

/** A write that is sure to find no room must not fill the journal instead, nor be paid for. */
export const roomForWrites =
  (volumeRoot: string, virtualFiles: VirtualFiles): Extensions['checkRoom'] =>
  ({ tool, args: { path, content, append }, access: { snapshot }, caller }) => {
    const isLarge =
      tool.name === 'write_file' && (content as string).length > EXCERPT_CHARACTERS_MAX;
    if (tool.source !== 'builtin' || !(isLarge || GENERATORS.has(tool.name))) return undefined;
    const { agent_id, user_id } = caller.context;
    const workspace = workspaceOf(volumeRoot, snapshot, agent_id, user_id);
    const check = async (): Promise<void> => {
      if (!isLarge) return workspace.quota.spender(workspace.root)(ENTRY_BYTES, writeNothing);
      const resolved = await workspace.resolve(path as string);
      if (virtualFiles.claims(resolved, { snapshot, workspace, caller })) return;
      const spend = await workspace.spenderFor(resolved, { isReplacing: append !== true });
      // No encoding takes less than a byte for a character.
      await spend((content as string).length, writeNothing);
    };
    // Whatever else is wrong with the path is for the tool to say.
    return check().catch((error: unknown) => {
      if (isFault(error, 'quota_exceeded')) throw error;
    });
  };
