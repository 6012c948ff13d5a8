import { hash } from 'node:crypto';

export type Random = ReturnType<typeof seeded>;

/** Each purpose draws from a sequence of its own, so timing in one does not shift another. */
export function seeded(seed: number, purpose: string) {
  let draws = 0;
  const next = () =>
    hash('sha1', `${seed} ${purpose} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  const between = (least: number, most: number) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (probability: number) => next() < probability,
    pick: <Item>(items: readonly Item[]) => items[between(0, items.length - 1)]!,
    shuffled: <Item>(items: readonly Item[]) =>
      items
        .map((item) => ({ item, place: next() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
