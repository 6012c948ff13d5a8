import { isFault } from '#contracts';
import type { VirtualFiles } from '#file-tools';
import { workspaceOf } from '#tool-kit';

import type { RoomCheck } from '../calls/quotas.ts';
import { EXCERPT_CHARACTERS_MAX } from '../journal/excerpt.ts';

/** A large write that the disk's quota is sure to refuse must not fill the journal instead. */
export const roomForWrites =
  (volumeRoot: string, virtualFiles: VirtualFiles): RoomCheck =>
  ({ tool, args: { path, content, append }, access: { snapshot }, caller }) => {
    if (tool.source !== 'builtin' || tool.name !== 'write_file') return undefined;
    if (typeof content !== 'string' || content.length <= EXCERPT_CHARACTERS_MAX) return undefined;
    const { agent_id, user_id } = caller.context;
    const workspace = workspaceOf(volumeRoot, snapshot, agent_id, user_id);
    const check = async (): Promise<void> => {
      const resolved = await workspace.resolve(path as string);
      if (virtualFiles.claims(resolved, { snapshot, workspace, caller })) return;
      const spend = await workspace.spenderFor(resolved, { isReplacing: append !== true });
      // No encoding takes less than a byte for a character.
      await spend(content.length, () => Promise.resolve());
    };
    // Whatever else is wrong with the path is for the tool to say.
    return check().catch((error: unknown) => {
      if (isFault(error, 'quota_exceeded')) throw error;
    });
  };
