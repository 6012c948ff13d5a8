import type { Approval, Caller, CallOpened, CallResult } from '#contracts';

type Details =
  | { note: 'script_read_clock'; turn: number; now_ms: number }
  | {
      note: 'script_call_refused';
      number: number;
      tool: string;
      outcome: string;
      fingerprint: string;
    }
  | { note: 'script_resumed'; owner: string; deadline: string; spent_ms: number }
  | {
      note: 'script_suspended';
      owner: string;
      /** A call id. */
      waits_for?: string;
      spent_ms: number;
      /** Set when the wait counts towards the time limit. */
      counts_from_ms?: number;
    };

/** What a script adds to its own call's stream. */
export interface ScriptNote {
  type: 'noted';
  data: { call_id: string } & Details;
  payload?: { result?: CallResult; caller?: Caller; approval?: Approval };
}

export const scriptCallIdOf = ({ call_id, script_record_id }: CallOpened): string | undefined =>
  script_record_id && call_id.slice(0, call_id.lastIndexOf('/'));
