import { stemmer } from 'stemmer';
import type { ToolSpec } from '#contracts';

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;
const NAME_REPEATS = 3;
const QUERY_TERM_COUNT_MAX = 32;

interface Document {
  counts: Map<string, number>;
  length: number;
}

const documents = new WeakMap<ToolSpec, Document>();

/** The tools that match, best first, by BM25 over names and descriptions. */
export function rankTools(tools: readonly ToolSpec[], query: string): ToolSpec[] {
  const entries = tools.map((tool) => ({ tool, ...documentOf(tool), score: 0 }));
  const meanLength = entries.reduce((sum, { length }) => sum + length, 0) / entries.length;
  for (const term of [...new Set(termsOf(query))].slice(0, QUERY_TERM_COUNT_MAX)) {
    const matches = entries.filter(({ counts }) => counts.has(term));
    const rarity = Math.log(1 + (entries.length - matches.length + 0.5) / (matches.length + 0.5));
    for (const entry of matches) {
      const count = entry.counts.get(term) ?? 0;
      const damping =
        SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * entry.length) / meanLength);
      entry.score += (rarity * count) / (count + damping);
    }
  }
  const isNamed = ({ name, upstream }: ToolSpec): number =>
    Number(name === query || upstream?.tool === query);
  return entries
    .filter(({ score }) => score > 0)
    .sort((one, other) => isNamed(other.tool) - isNamed(one.tool) || other.score - one.score)
    .map(({ tool }) => tool);
}

function documentOf(tool: ToolSpec): Document {
  const known = documents.get(tool);
  if (known) return known;
  const name = `${tool.upstream?.server} ${tool.upstream?.tool} `;
  const terms = termsOf(name.repeat(NAME_REPEATS) + tool.description);
  const document = { counts: new Map<string, number>(), length: terms.length };
  for (const term of terms) document.counts.set(term, (document.counts.get(term) ?? 0) + 1);
  documents.set(tool, document);
  return document;
}

/** Splits camelCase, and takes scripts that have no spaces one character at a time. */
function termsOf(text: string): string[] {
  const spaced = text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, ' $& ');
  return (spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).map(stemmer);
}
