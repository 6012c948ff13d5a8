import { parse, type Word } from 'unbash';
import type { Command } from '../reader/command.ts';
import { COMMAND_BYTES_MAX } from '../reader/limits.ts';
import { readCommandLine } from '../reader/read-command-line.ts';
import { programName } from '../text/names.ts';
import { gitNeedsCredential } from './git-network.ts';

export type Classification =
  | { kind: 'shell' }
  | { kind: 'credentialed'; binary: string; args: string[] }
  | { kind: 'refused'; reason: string };

/** No shell runs a credentialed command, so whatever stands in quotes is data. */
function isPlain({ parts = [] }: Pick<Word, 'parts'>): boolean {
  return parts.every((part) => {
    if (part.type === 'BraceExpansion') return isPlain(part);
    return !part.type.endsWith('Expansion') && part.type !== 'ProcessSubstitution';
  });
}

/** The words of a line that is one program with plain arguments, and nothing else. */
function loneInvocation(line: string): string[] | undefined {
  if (line.includes('\0') || Buffer.byteLength(line) > COMMAND_BYTES_MAX) return undefined;
  const { commands, errors = [] } = parse(line);
  const [statement] = commands;
  if (!statement || commands.length > 1 || errors.length > 0 || statement.background) {
    return undefined;
  }
  const { command } = statement;
  if (command.type !== 'Command' || !command.name || command.prefix.length > 0) return undefined;
  const words = [command.name, ...command.suffix];
  const plain = words.flatMap((word) => (word.type === 'Word' && isPlain(word) ? word.value : []));
  const isWhole = plain.length === words.length && !plain.some((word) => word.includes('\0'));
  return isWhole ? plain : undefined;
}

/** The registered name of a program, unless this use of it needs no credential. */
export function registeredBinary(
  { program, args }: Pick<Command, 'program' | 'args'>,
  binaryNames: readonly string[],
): string | undefined {
  if (program === 'git' && !gitNeedsCredential(args)) return undefined;
  return binaryNames.find((name) => name.toLowerCase() === program);
}

export const callItAlone = (binary: string): string =>
  `${binary} is a credentialed CLI, so it runs without a shell. Call it alone, as the whole ` +
  `command: no pipes, lists, redirections, variables, substitutions or wrappers such as sh -c. ` +
  `Quote any operator that is meant as text, and use working_dir in place of cd.`;

/** Says how a command line may run, given the names of the registered binaries. */
export function classifyCommand(
  line: string,
  binaryNames: readonly string[],
  commands?: readonly Command[],
): Classification {
  if (binaryNames.length === 0) return { kind: 'shell' };
  const [path, ...args] = loneInvocation(line) ?? [];
  if (path !== undefined) {
    const binary = registeredBinary({ program: programName(path), args }, binaryNames);
    if (binary !== undefined) return { kind: 'credentialed', binary, args };
  }
  for (const command of commands ?? readCommandLine(line)) {
    const binary = registeredBinary(command, binaryNames);
    if (binary !== undefined) return { kind: 'refused', reason: callItAlone(binary) };
  }
  return { kind: 'shell' };
}
