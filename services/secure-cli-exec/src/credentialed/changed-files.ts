import { planeTime } from '#concurrency';
import { Fault } from '#contracts';
import { timeOfRecord, type ToolContext } from '#tool-kit';
import { measure } from '#workspace';

/**
 * Whether anything that a command can read was written, moved or removed since the call was made.
 * It goes by the inodes' times of change, which no command can set back.
 */
async function haveFilesChanged({
  recordId,
  workspace: { volumeRoot, root, teamRoot, skillsRoot },
}: ToolContext<unknown>): Promise<boolean> {
  const calledAtMs = timeOfRecord(recordId) + Date.now() - planeTime.nowMs();
  let changedAtMs = 0;
  const folders = [root, skillsRoot, ...(teamRoot ? [teamRoot] : [])];
  const { isTooDeep = false } = await measure(volumeRoot, folders, {
    visit: ({ ctimeMs }) => (changedAtMs = Math.max(changedAtMs, Math.floor(ctimeMs))),
  });
  return isTooDeep || changedAtMs > calledAtMs;
}

export async function requireFilesUnchanged(
  binary: string,
  context: ToolContext<unknown>,
): Promise<void> {
  if (!(await haveFilesChanged(context))) return;
  throw new Fault(
    'denied',
    `The workspace changed while this call waited for approval, so ${binary} did not run. ` +
      'Call it again, and change no file until it has ended.',
  );
}
