import { parseHTML } from 'linkedom';

/** Drops highlighting and decodes entities. Other angle brackets, as in `Vec<T>`, are text. */
export function plainText(snippet: string): string {
  const { document } = parseHTML('<html></html>');
  const holder = document.createElement('div');
  holder.innerHTML = snippet.replace(/<\/?(strong|b|em)>/g, '').replaceAll('<', '&lt;');
  return holder.textContent ?? '';
}
