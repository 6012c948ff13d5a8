import { Readability } from '@mozilla/readability';
import { selectArticle } from './article.selector.ts';
import { parsePage } from './dom.builder.ts';
import { type DomDocument, type DomNode, isElement } from './dom.types.ts';
import type { Download, Extracted } from './extraction.types.ts';
import { oneLine } from './markdown.inline.ts';
import { toMarkdown } from './markdown.writer.ts';
import { removeChrome, removeHidden } from './page.cleaner.ts';

/** Scoring takes more than linear time, and a page this big is no single article. */
const SCORED_ELEMENTS_MAX = 30_000;

export function extractHtml(html: string, { url, mode }: Download): Extracted {
  const page = parsePage(html);
  const style = { baseUrl: url, plain: mode === 'text' };
  const document = page.build();
  const base = document.querySelector('base[href]')?.getAttribute('href') ?? '';
  if (URL.canParse(base, url)) style.baseUrl = new URL(base, url).href;
  const title = oneLine(document.querySelector('title')?.textContent ?? '');

  removeHidden(document);
  if (document.querySelectorAll('*').length <= SCORED_ELEMENTS_MAX) {
    const article = selectArticle(document, articleTexts(page.build()));
    if (article) return { format: 'article', title, text: toMarkdown(article, style) };
  }
  removeChrome(document);
  // Some pages are all navigation, or hide everything until a script has run.
  const text = toMarkdown(document.body, style) || toMarkdown(page.build().body, style);
  return { format: 'page', title, text };
}

/** The pieces of text that Readability takes for the article. */
function articleTexts(document: DomDocument): Set<string> {
  const texts = new Set<string>();
  const collect = (node: DomNode): void => {
    if (isElement(node)) node.childNodes.forEach(collect);
    else texts.add(oneLine(node.textContent ?? ''));
  };
  new Readability(document, { serializer: collect, disableJSONLD: true }).parse();
  return texts;
}
