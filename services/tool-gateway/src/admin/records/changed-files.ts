import type { CallDetail, FileChanges } from '#contracts';
import type { Access } from '../../calls/access.ts';
import { leavesFilesAlone } from '../../hosted/undo/changing-calls.ts';
import type { Undo } from '../../hosted/undo/undo.ts';

export async function changesOf(
  { call, context, changes, events }: CallDetail,
  { snapshot, secrets }: Access,
  undo: Undo,
): Promise<FileChanges | undefined> {
  const hasRun = events.some(({ type }) => type === 'call.finished');
  if (changes || !context || !hasRun || leavesFilesAlone(call.tool)) return changes;
  // The call was cut short, or its workspace is too large to be looked through twice.
  const place = undo.placeOf(snapshot, context);
  const found = await undo.history.changesOf(place, call.call_id).catch(() => undefined);
  return found && secrets.scrubber.json(found).value;
}
