export interface ScriptLimits {
  cpuMs: number;
  callsMax: number;
  outputCharactersMax: number;
}

export interface Opening {
  code: string;
  /** Random text, from which the script's random numbers follow. */
  seed: string;
  limits: ScriptLimits;
}

/** How a call ended, as the script is told. */
export type Answer =
  | { value: object }
  | { error: { code: string; message: string } & Record<string, unknown> };

/** What a turn begins with: the code, or the answer to the oldest call that has had none. */
export type Stimulus = { nowMs: number } & ({ opening: Opening } | { answer: Answer });

export interface RequestedCall {
  tool: string;
  /** JSON. */
  args: string;
}

export interface ScriptError {
  code: 'invalid_arguments' | 'tool_failed' | 'timeout' | 'too_large';
  message: string;
  line?: number;
  /** The lines from which that one was reached, nearest first. */
  callers?: number[];
}

export interface Ending {
  /** The text of what it returned. */
  value?: string;
  error?: ScriptError;
  /** The failures of calls and callbacks that the script did not wait for. */
  unheeded?: string[];
}

/** All that a script did before it had to wait. */
export interface Turn {
  calls: RequestedCall[];
  logs: string[];
  hasReadClock: boolean;
  /** Computing time since the opening. */
  spentMs: number;
  ending?: Ending;
}
