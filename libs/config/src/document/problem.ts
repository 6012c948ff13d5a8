import { closest, distance } from 'fastest-levenshtein';
import { Fault } from '#contracts';
import { originOf, showPath, type Origins, type Path } from './path.ts';

export interface Problem {
  path: Path;
  /** Follows the path to make a sentence, and never quotes a value that may be secret. */
  message: string;
  origin?: string;
  /** Reported, but does not stop the change. */
  warning?: boolean;
}

const PROBLEMS_SHOWN_MAX = 25;
const NAMES_LISTED_MAX = 12;
const NAME_LENGTH_MAX = 80;

export function describeProblem(problem: Problem, origins: Origins = {}): string {
  const origin = problem.origin ?? originOf(origins, problem.path);
  const sentence = `${showPath(problem.path) || 'The configuration'} ${problem.message}`;
  return `${origin && `${origin}: `}${sentence}${/[.?]$/.test(sentence) ? '' : '.'}`;
}

/** Throws one fault that lists every problem. Otherwise returns the warnings. */
export function refuseProblems(problems: Problem[], origins: Origins = {}): string[] {
  const describe = (problem: Problem): string => describeProblem(problem, origins);
  const errors = problems.filter((problem) => !problem.warning);
  if (errors.length === 0) return problems.map(describe);
  const lines = errors.slice(0, PROBLEMS_SHOWN_MAX).map(describe);
  if (errors.length > lines.length) lines.push(`There are ${errors.length - lines.length} more.`);
  throw new Fault('bad_request', lines.join('\n'));
}

/** A sentence that offers the nearest valid name, or all of them when none is near. */
export function suggest(given: string, names: readonly string[]): string {
  if (names.length === 0) return 'There are none.';
  const typed = given.slice(0, NAME_LENGTH_MAX);
  const nearest = names.find((name) => name.toLowerCase() === typed.toLowerCase());
  const name = nearest ?? closest(typed, names);
  if (nearest || distance(typed, name) <= Math.max(2, typed.length / 3)) {
    return `Did you mean "${name}"?`;
  }
  const all = names.length <= NAMES_LISTED_MAX ? ` The choices are ${names.join(', ')}.` : '';
  return `The nearest is "${name}".${all}`;
}
