import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** What surrounds a placeholder, which decides how a variable is written there. */
export type Context = 'bare' | 'double' | 'single' | 'ansi' | 'arithmetic' | 'unusable';

const OPEN = '\uE000';
const CLOSE = '\uE001';
const MARKER = /\uE000(\d+)\uE001/g;

/** An ordinary word to the parser, which stands in for the placeholder with this number. */
export const markerFor = (index: number): string => `${OPEN}${index}${CLOSE}`;

function contextWithin(node: SyntaxNode, outer: Context): Context {
  switch (node.type) {
    case 'Script':
      return 'bare';
    case 'HereDoc':
      return node.delimiter?.quoted ? 'unusable' : 'double';
    case 'HereDocDelimiter':
      return 'unusable';
    case 'ArithmeticExpansion':
    case 'ArithmeticCommand':
    case 'ArithmeticWord':
    case 'Slice':
      return 'arithmetic';
    case 'TestBinary':
      return /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator) ? 'arithmetic' : outer;
    case 'DoubleQuoted':
    case 'LocaleString':
      return outer === 'bare' ? 'double' : outer;
    case 'SingleQuoted':
      return outer === 'bare' ? 'single' : 'unusable';
    case 'AnsiCQuoted':
      return outer === 'bare' ? 'ansi' : 'unusable';
    default:
      return outer;
  }
}

/** The context of each marker, by number. One in a comment has none. */
export function contextsOf(marked: string): Map<number, Context> {
  const contexts = new Map<number, Context>();
  const visit = (node: SyntaxNode, outer: Context): void => {
    const context = contextWithin(node, outer);
    const text = node.type === 'ArithmeticWord' ? node.value : 'text' in node && node.text;
    // Children come later, so the innermost node has the last word.
    for (const [, index] of (text || '').matchAll(MARKER)) contexts.set(Number(index), context);
    forEachChild(node, (child) => visit(child, context));
  };
  visit(parse(marked), 'bare');
  return contexts;
}

/** Expands to the value as one piece of data, and to nothing when the variable is unset. */
export function referenceTo(variable: string, context: Context): string {
  const plain = `\${${variable}-}`;
  switch (context) {
    case 'bare':
      return `\${${variable}+"$${variable}"}`;
    case 'single':
      return `'"${plain}"'`;
    case 'ansi':
      return `'"${plain}"$'`;
    default:
      return plain;
  }
}
