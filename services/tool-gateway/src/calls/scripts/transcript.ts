import { builtinTools, type CallResult, type ErrorCode } from '#contracts';
import type { Answer, Ending } from '#script-engine';
import { cut, markUntrusted, type ToolOutput, withoutUntrustedMark } from '#tool-kit';
import type { Effects } from './effects.ts';

const SILENT = '[The script returned and logged nothing.]';
/** The part of the output that logs keep, however much is returned. */
const LOGS_SHARE = 1 / 4;

export interface ScriptFailure {
  code: ErrorCode;
  message: string;
  line?: number;
  callers?: number[];
}

/** In a file or a command's output, the marks are content like any other. */
const marksItsText = (called: string): boolean =>
  called.startsWith('mcp_') ||
  builtinTools().some(
    ({ name, aliases, host }) =>
      host === 'media-workers' && (name === called || aliases?.includes(called)),
  );

/** Turns results into what a script sees, and what the script says into its own result. */
export class Transcript {
  readonly logs: string[] = [];
  /** A script gets outside text bare, so that it can parse it. All that it says is then marked. */
  private hasReadOutsideText = false;

  constructor(private readonly charactersMax: number) {}

  answerOf(tool: string, result: CallResult): Answer {
    const { call_id, for_llm, structured, media, truncated, error } = result;
    const bare = withoutUntrustedMark(for_llm);
    this.hasReadOutsideText ||= bare !== for_llm || tool.startsWith('mcp_');
    const text = bare !== for_llm && marksItsText(tool) ? bare : for_llm;
    if (!error) return { value: { text, structured, media, ...(truncated && { truncated }) } };
    const message = withoutUntrustedMark(error.message);
    return { error: { ...error, message, tool, call_id, text, structured } };
  }

  success({ value = '', unheeded = [] }: Ending): ToolOutput {
    const { text, truncated } = this.fit(value);
    const notes = unheeded.map((failure) => `[The script did not wait for it, but ${failure}]`);
    const forLlm = [text, ...notes].filter(Boolean).join('\n');
    return { forLlm: forLlm ? this.marked(forLlm) : SILENT, truncated };
  }

  failure({ code, message, line, callers = [] }: ScriptFailure, effects: Effects): ToolOutput {
    const { text, truncated } = this.fit('');
    const path = callers.map((caller) => `, called from line ${caller}`).join('');
    const summary = `The script failed${line ? ` at line ${line}${path}` : ''}. ${message}`;
    const said = [summary, text && `It had logged:\n${text}`].filter(Boolean).join('\n');
    return {
      forLlm: `${this.marked(said)}\n${effects.text}`,
      error: { code, message: this.marked(summary) },
      structured: { ...(line && { line }), ...effects.structured },
      truncated,
    };
  }

  private marked(text: string): string {
    return this.hasReadOutsideText
      ? markUntrusted(text, 'a script that read outside content')
      : text;
  }

  private fit(value: string): { text: string; truncated: boolean } {
    const max = this.charactersMax;
    const logs = this.logs.join('\n');
    const shownValue = cut(value, Math.floor(max - Math.min(logs.length, max * LOGS_SHARE)));
    const shownLogs = cut(logs, Math.floor(Math.max(max - value.length, max * LOGS_SHARE)));
    const truncated = shownValue !== value || shownLogs !== logs;
    const notice = truncated && `[A script's output is limited to ${max} characters.]`;
    return { text: [shownLogs, shownValue, notice].filter(Boolean).join('\n'), truncated };
  }
}
