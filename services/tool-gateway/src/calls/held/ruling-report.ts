import type { RulingReport } from '#contracts';
import type { CallRecord } from '#journal';
import { resultOfRecord } from '../results.ts';

export type RulingCommand = 'approve' | 'reject';

/** What became of a held call. `ruler` is given if this request found the call still held. */
export function reportOf(record: CallRecord, command: RulingCommand, ruler?: string): RulingReport {
  const { approved, endedBy, state, opened } = record;
  if (opened.verdict !== 'ask') {
    return { took_effect: false, by: '', message: 'This call was never held.' };
  }
  if (approved) {
    const { by } = approved;
    const took_effect = by === ruler && command === 'approve';
    const news = `${by} ${took_effect ? 'approved' : 'had already approved'} this call`;
    return { took_effect, by, message: `${news}, and it ${courseOf(record)}.` };
  }
  const { for_llm: told } = resultOfRecord(record);
  if (!endedBy) return { took_effect: false, by: '', message: told };
  const isDenied = state.status === 'finished' && state.outcome === 'denied';
  if (isDenied && endedBy === ruler) {
    return { took_effect: command === 'reject', by: endedBy, message: told };
  }
  const message = isDenied
    ? `${endedBy} had already ruled on this call, and it never ran. The model was told: ${told}`
    : `This call had already been cancelled by ${endedBy}, and never ran.`;
  return { took_effect: false, by: endedBy, message };
}

function courseOf({ state }: CallRecord): string {
  if (state.status !== 'finished') return 'is running';
  return state.outcome === 'ok' ? 'ran' : `ended as ${state.outcome}`;
}
