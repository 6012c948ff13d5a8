import { Fault, messageOf } from '#contracts';
import stripJsonComments from 'strip-json-comments';
import * as yaml from 'yaml';
import { pathKey, type Origins, type Path } from '../document/path.ts';
import type { Problem } from '../document/problem.ts';
import { fillVariables, type Variables } from './variables.ts';

export interface ParsedDocument {
  value: unknown;
  origins: Origins;
  typed: Record<string, string>;
  problems: Problem[];
}

const ALIAS_COUNT_MAX = 10_000;
/** With aliases written out, counting the paths too. */
const EXPANDED_LENGTH_MAX = 24 * 1024 * 1024;
const LOOKALIKES: [RegExp, string][] = [
  [/^[“”‘’].*[“”‘’]$/s, 'is in curly quotes. Use straight ones'],
  [/^\u00a0/, 'is indented with no-break spaces. Use plain ones'],
];
const SYNTAX_MISTAKES: [RegExp, string][] = [
  [/^```/, 'the line is a Markdown fence. Remove it'],
  [/\u00a0/, 'the line has a no-break space. Use a plain one'],
  [/^(<{7}|={7}|>{7})/, 'the line is left from a merge conflict'],
  [/[[{,]\s*(\w+:\s*)?\$\{/, 'inside [ ] or { }, a ${NAME} needs quotes'],
];

/** Reads YAML, and so JSON too. A file may hold several documents. */
export function parseText(text: string, file: string, variables: Variables): ParsedDocument[] {
  const lineCounter = new yaml.LineCounter();
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  // Editors allow comments in JSON. They become spaces, so positions stay.
  const source = /\.json$/i.test(file) ? stripJsonComments(text) : text;
  const options = { lineCounter, merge: true, prettyErrors: false };
  return yaml.parseAllDocuments(source, options).map((document) => {
    const [error] = [...document.errors, ...document.warnings];
    if (error) {
      const line = text.split('\n')[lineCounter.linePos(error.pos[0]).line - 1] ?? '';
      throw new Fault('bad_request', `${at(error.pos[0])}: ${causeOf(error, line)}.`);
    }
    try {
      document.toJS({ maxAliasCount: ALIAS_COUNT_MAX, mapAsMap: true });
    } catch (failure) {
      throw new Fault('bad_request', `${file}: ${messageOf(failure)}.`);
    }
    const converter = new Converter(document, at, variables);
    const { origins, typed, problems } = converter;
    return { value: converter.convert(document.contents, []), origins, typed, problems };
  });
}

function causeOf(error: yaml.YAMLError, line: string): string {
  const known = SYNTAX_MISTAKES.find(([pattern]) => pattern.test(line));
  // The parser's longer messages quote the text, which may be a secret.
  return known?.[1] ?? error.message.replace(/: .*/s, '');
}

class Converter {
  readonly origins: Origins = {};
  readonly typed: Record<string, string> = {};
  readonly problems: Problem[] = [];
  private readonly open = new Set<unknown>();
  private length = 0;

  constructor(
    private readonly document: yaml.Document,
    private readonly at: (offset: number) => string,
    private readonly variables: Variables,
  ) {}

  convert(node: unknown, path: Path): unknown {
    if (!yaml.isNode(node)) return null;
    const key = pathKey(path);
    const origin = (this.origins[key] ??= this.at(node.range?.[0] ?? 0));
    this.length += key.length + (yaml.isScalar(node) ? (node.source?.length ?? 0) : 0);
    if (this.length > EXPANDED_LENGTH_MAX) {
      throw new Fault(
        'too_large',
        `${origin}: the file is too large with its aliases written out.`,
      );
    }
    if (yaml.isScalar(node)) return this.convertScalar(node, path);
    if (yaml.isSeq(node)) {
      return node.items.map((item, index) => this.convert(item, [...path, String(index)]));
    }
    if (yaml.isMap(node)) return this.convertMap(node, path);
    if (this.open.has(node)) return this.fail(node, path, 'refers to itself');
    this.open.add(node);
    const value = this.convert(node.resolve(this.document), path);
    this.open.delete(node);
    return value;
  }

  private convertScalar(node: yaml.Scalar, path: Path): unknown {
    const { value, source = '' } = node;
    if (value === null) return null;
    if (typeof value === 'number' || typeof value === 'boolean') {
      this.typed[pathKey(path)] = source;
      return value;
    }
    this.checkLookalikes(node, path);
    const filled = fillVariables(source, this.variables);
    return filled.ok ? filled.value : this.fail(node, path, filled.error.message);
  }

  private convertMap(map: yaml.YAMLMap, path: Path, entries = new Map<string, unknown>()): unknown {
    const inherited: unknown[] = [];
    for (const { key, value } of map.items) {
      if (!yaml.isScalar(key))
        return this.fail(
          map,
          path,
          'has a key that is not text. Put ${NAME} and {{.name}} in quotes',
        );
      if (typeof key.value === 'symbol') {
        inherited.push(...(yaml.isSeq(value) ? value.items : [value]));
        continue;
      }
      const name = key.source ?? '';
      // `x-` keys hold anchors, and `$schema` is for editors.
      const isForTools = path.length === 0 && /^(x-|\$schema$)/.test(name);
      if (isForTools || entries.has(name)) continue;
      this.checkLookalikes(key, [...path, name]);
      this.origins[pathKey([...path, name])] = this.at(key.range?.[0] ?? 0);
      entries.set(name, this.convert(value, [...path, name]));
    }
    for (const parent of inherited) {
      const resolved = yaml.isAlias(parent) ? parent.resolve(this.document) : parent;
      if (yaml.isMap(resolved)) this.convertMap(resolved, path, entries);
    }
    return Object.fromEntries(entries);
  }

  private checkLookalikes(node: yaml.Scalar, path: Path): void {
    if (node.type !== 'PLAIN') return;
    const found = LOOKALIKES.find(([pattern]) => pattern.test(node.source ?? ''));
    if (found) this.fail(node, path, found[1]);
  }

  private fail(node: yaml.Node, path: Path, message: string): null {
    this.problems.push({ path, message, origin: this.at(node.range?.[0] ?? 0) });
    return null;
  }
}
