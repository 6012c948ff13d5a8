import { builtinTools, type CallSummary, type JsonObject } from '#contracts';

const LISTED_MAX = 100;
/** With these outcomes, or with none yet, a call may have acted. */
const IN_DOUBT = ['outcome_unknown', 'timeout', 'cancelled', 'tool_failed', ''];

export interface Effects {
  text: string;
  structured: JsonObject;
}

const onlyReads = ({ tool }: CallSummary): boolean =>
  builtinTools().some(({ name, capability }) => name === tool && capability === 'read-only');

/** What a script that did not finish has done, for a model that must decide how to go on. */
export function effectsOf(calls: CallSummary[]): Effects {
  const acting = calls.filter((call) => call.state !== 'awaiting_approval' && !onlyReads(call));
  const done = acting.filter(({ outcome }) => outcome === 'ok');
  const doubtful = acting.filter(({ outcome }) => IN_DOUBT.includes(outcome));
  const lines = [
    ...section('These calls had already taken effect, and stand:', done),
    ...section('These calls may have done part of their work:', doubtful),
  ];
  const brief = ({ call_id, tool }: CallSummary): JsonObject => ({ call_id, tool });
  return {
    text: lines.join('\n') || 'None of its calls had changed anything.',
    structured: { took_effect: done.map(brief), in_doubt: doubtful.map(brief) },
  };
}

function section(heading: string, calls: CallSummary[]): string[] {
  if (calls.length === 0) return [];
  const lines = calls
    .slice(-LISTED_MAX)
    .map(({ call_id, tool, outcome }) => `- ${call_id} ${tool} (${outcome || 'cancelled'})`);
  const earlier = calls.length - lines.length;
  return [heading, ...(earlier > 0 ? [`- ${earlier} earlier calls, and then:`] : []), ...lines];
}
