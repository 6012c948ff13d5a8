import type { TimelineEntry } from '../api/generated/api.ts';

export interface Step {
  entry: TimelineEntry;
  /** A script's calls, in the order in which it made them. */
  inner: TimelineEntry[];
}

/** Takes calls newest first. One whose script is on a page that is not loaded stands alone. */
export function nested(entries: TimelineEntry[]): Step[] {
  const steps: Step[] = [];
  const scripts = new Map<string | undefined, Step>();
  for (const entry of entries.toReversed()) {
    const script = scripts.get(entry.call.script_call_id);
    const step = { entry, inner: [] };
    if (script) script.inner.push(entry);
    else steps.push(step);
    // A refused call may have the id of a script, which it must not take the calls of.
    const { call_id, outcome } = entry.call;
    if (!script && outcome !== 'conflict') scripts.set(call_id, step);
  }
  return steps.toReversed();
}
