import { Fault } from '#contracts';

import { Glob } from './glob.ts';

/** Of all the files that bear on one folder. */
export const IGNORE_BYTES_MAX = 128 * 1024;

interface IgnoreRule {
  glob: Glob;
  /** How deep the folder of its file lies. */
  depth: number;
  isException: boolean;
  isForFolders: boolean;
}

export const tooManyRules = (path: string): Fault =>
  new Fault(
    'too_large',
    `With ${path}, the ignore rules pass ${IGNORE_BYTES_MAX} bytes. Set include_ignored, and narrow the search.`,
  );

/** What git would leave out in one folder. */
export class IgnoreRules {
  constructor(
    /** The latest first, since that one counts. */
    private readonly rules: IgnoreRule[] = [],
    private readonly size = 0,
  ) {}

  with(path: string, text: string, depth: number): IgnoreRules {
    if (this.size + text.length > IGNORE_BYTES_MAX) throw tooManyRules(path);
    const added = text.split(/\r?\n/).flatMap((line) => ruleOf(line, depth) ?? []);
    return new IgnoreRules([...added.toReversed(), ...this.rules], this.size + text.length);
  }

  ignores(names: string[], isFolder: boolean): boolean {
    const rule = this.rules.find(
      ({ glob, depth, isForFolders }) => (isFolder || !isForFolders) && glob.matches(names, depth),
    );
    return rule !== undefined && !rule.isException;
  }
}

function ruleOf(line: string, depth: number): IgnoreRule | undefined {
  const trimmed = line.trimEnd();
  if (trimmed === '' || line.startsWith('#')) return undefined;
  const isException = line.startsWith('!');
  const pattern = (trimmed.endsWith('\\') ? `${trimmed} ` : trimmed).slice(isException ? 1 : 0);
  const isAnchored = pattern.slice(0, -1).includes('/');
  const glob = new Glob(isAnchored ? pattern : `**/${pattern}`);
  return { glob, depth, isException, isForFolders: pattern.endsWith('/') };
}
