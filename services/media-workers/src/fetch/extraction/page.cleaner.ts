import type { DomDocument, DomElement } from './dom.types.ts';

const HIDDEN_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const CONTROLS = 'dialog, [role=dialog], .mw-editsection, .headerlink, .linenos';
const CHROME = 'nav, footer, [role=navigation], [role=contentinfo], [role=banner], [role=search]';

function isHidden(element: DomElement): boolean {
  const hidden = element.getAttribute('hidden');
  if (hidden !== null && hidden !== 'until-found') return true;
  return HIDDEN_STYLE.test(element.getAttribute('style') ?? '');
}

/** Drops what a reader would not see, which is also where instructions for a model get planted. */
export function removeHidden({ body }: DomDocument): void {
  for (const element of body.querySelectorAll('[hidden], [style]')) {
    // Wikis keep a formula's source in a hidden element beside its picture.
    if (isHidden(element) && !element.querySelector('math')) element.remove();
  }
  for (const element of body.querySelectorAll(CONTROLS)) element.remove();
}

/** Drops a site's own frame from a page that is not an article, unless it is most of the page. */
export function removeChrome({ body }: DomDocument): void {
  const lengthOf = (element: DomElement): number => element.textContent?.length ?? 0;
  const half = lengthOf(body) / 2;
  for (const element of body.querySelectorAll(CHROME)) {
    if (!element.closest('main, article') && lengthOf(element) < half) element.remove();
  }
}
