import { COMPUTED } from '../text/unknown-text.ts';
import { READINGS_MAX } from './limits.ts';

/** Every value that a variable or a word may have, without repeats. */
export function possibilities(values: readonly string[]): string[] {
  const distinct = [...new Set(values)];
  if (distinct.length <= READINGS_MAX) return distinct;
  return [...distinct.slice(0, READINGS_MAX - 1), COMPUTED];
}

/** Ways to pick one item from each list. When there are too many, each item is still in one. */
export function combinations<Item>(lists: readonly (readonly Item[])[]): Item[][] {
  if (lists.every((list) => list.length === 1)) return [lists.map((list) => list[0] as Item)];
  const total = lists.reduce((product, list) => product * list.length, 1);
  const isExhaustive = total <= READINGS_MAX;
  const longest = lists.reduce((length, list) => Math.max(length, list.length), 0);
  return Array.from({ length: isExhaustive ? total : longest }, (_, number) => {
    let rest = number;
    return lists.flatMap((list) => {
      const index = rest % list.length;
      if (isExhaustive) rest = Math.floor(rest / list.length);
      return list.slice(index, index + 1);
    });
  });
}
