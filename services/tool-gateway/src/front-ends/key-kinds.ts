import { Fault } from '#contracts';
import type { Principal } from '../calls/access.ts';

export function requireKind({ kind }: Principal, kinds: readonly string[]): void {
  if (kinds.includes(kind)) return;
  const needed = `This needs a key of kind ${kinds.join(' or ')}`;
  throw new Fault('denied', `${needed}, and yours is of kind ${kind}.`);
}
