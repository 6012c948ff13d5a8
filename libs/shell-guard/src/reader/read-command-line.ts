import { ABSENT, withoutMarks } from '../text/unknown-text.ts';
import type { Command } from './command.ts';
import type { Frame } from './frame.ts';
import { COMMAND_BYTES_MAX, TooComplex } from './limits.ts';
import { LineRecord } from './line-record.ts';
import { Scope } from './scope.ts';
import { ScriptReader } from './script-reader.ts';

/** Shell variables that are set before the line starts. `undefined` is one known to be unset. */
export type Variables = ReadonlyMap<string, string | undefined>;

/** Everything that a command line may do, as far as can be told without running it. */
export function readCommandLine(line: string, variables: Variables = new Map()): Command[] {
  const record = new LineRecord();
  const scope = new Scope();
  for (const [name, value] of variables) {
    scope.set(name, [value === undefined ? ABSENT : withoutMarks(value)]);
  }
  const frame: Frame = {
    scope,
    stdin: undefined,
    depth: 0,
    site: '',
    calls: [],
    isConcurrent: false,
  };
  if (line.includes('\0')) record.warn(frame, 'unparsed', 'it holds a NUL character');
  try {
    if (Buffer.byteLength(line) > COMMAND_BYTES_MAX) throw new TooComplex();
    const reader = new ScriptReader(record);
    reader.source(withoutMarks(line), frame);
    reader.finish();
  } catch (error) {
    const isOverflow = (error as Partial<Error>).name === 'RangeError';
    if (!(error instanceof TooComplex) && !isOverflow) throw error;
    record.warn(frame, 'too_complex');
  }
  return record.commands;
}
