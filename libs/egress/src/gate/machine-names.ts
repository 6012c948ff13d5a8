import { readFile } from 'node:fs/promises';
import { parseAddress } from '../address-classifier.ts';

async function entriesOf(path: string, isFirst: (word: string) => boolean): Promise<string[]> {
  const text = await readFile(path, 'utf8').catch(() => '');
  return text.split('\n').flatMap((line) => {
    const [first = '', ...rest] = line.replace(/#.*/, '').trim().split(/\s+/);
    return isFirst(first) ? rest : [];
  });
}

/** A program finds these names without asking, so the gate learns only their address. */
export const localNamesOf = (address: string): Promise<string[]> =>
  entriesOf('/etc/hosts', (word) => parseAddress(word)?.toString() === address);

/** A resolver tries each search domain after the name that its program gave. */
export async function withoutSearchDomain(name: string): Promise<string> {
  const domains = await entriesOf('/etc/resolv.conf', (word) => /^(search|domain)$/.test(word));
  const added = domains.filter((domain) => name.endsWith(`.${domain}`));
  return name.slice(0, name.length - Math.max(0, ...added.map(({ length }) => length + 1)));
}
