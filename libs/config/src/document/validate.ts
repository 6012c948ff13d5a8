import type { z } from 'zod';
import type { JsonObject } from '#contracts';
import { installationSchema } from '../schema/installation.schema.ts';
import type { Path } from './path.ts';
import type { Problem } from './problem.ts';
import { childrenOf, treeOf, type Tree } from './tree.ts';

const TYPE_WORDS: Record<string, string> = {
  array: 'a list, such as [a, b]',
  object: 'a map of keys and values',
  record: 'a map of keys and values',
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

/** What the schema holds against a normalised document. */
export function validate(document: JsonObject): Problem[] {
  const { error } = installationSchema.safeParse(document, { error: wordIssue });
  return (error?.issues ?? []).flatMap(innermost).map(({ path, message }) => ({
    path: namePath(treeOf(document), path),
    message,
  }));
}

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_WORDS[issue.expected] ?? issue.expected}`;
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    default:
      return undefined;
  }
}

/** Of a union's branches, the one that got furthest is the one that the writer meant. */
function innermost(issue: z.core.$ZodIssue): Pick<z.core.$ZodIssue, 'path' | 'message'>[] {
  if (issue.code === 'invalid_key') {
    return issue.issues.map(({ message }) => ({
      path: issue.path,
      message: `is a name that ${message}`,
    }));
  }
  if (issue.code !== 'invalid_union') return [issue];
  const meant = issue.errors.find((branch) => branch.some(({ path }) => path.length > 0));
  return (meant ?? issue.errors[0] ?? [])
    .flatMap(innermost)
    .map(({ path, message }) => ({ path: [...issue.path, ...path], message }));
}

function namePath(tree: Tree | undefined, [key, ...rest]: PropertyKey[]): Path {
  if (key === undefined) return [];
  const children = tree ? childrenOf(tree) : new Map<string, Tree>();
  const name = (typeof key === 'number' && [...children.keys()][key]) || String(key);
  return [name, ...namePath(children.get(name), rest)];
}
