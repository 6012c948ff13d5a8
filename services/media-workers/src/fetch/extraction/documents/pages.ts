import { Fault } from '#contracts';
import type { Conversion, Job } from '../extraction.types.ts';
import type { TextSink } from '../text-sink.ts';

/** Past this, the next page would likely be cut in the middle. */
const FULLNESS_MAX = 0.85;
/** No page is begun later than this, so that a slow document ends with a note, not an error. */
const TIME_SHARE_MAX = 0.65;
const RANGES_NAMED_MAX = 20;

type Noun = 'page' | 'sheet' | 'slide';
type Range = [first: number, last: number];

export const pageHeading = (noun: Noun, number: number, count: number, label = ''): string =>
  `--- ${noun.charAt(0).toUpperCase()}${noun.slice(1)} ${number} of ${count}${label && `: ${label}`} ---`;

function rangesIn(text: string, count: number, noun: Noun): Range[] {
  return text.split(',').map((part) => {
    const [from = '', to = from] = part.split('-').map((end) => end.trim());
    const [first, last] = [Number(from), to === '' ? Infinity : Number(to)];
    if (first > last)
      throw new Fault('invalid_arguments', `The range ${part.trim()} runs backwards.`);
    if (first > count) {
      throw new Fault('invalid_arguments', `There is no ${noun} ${first}: the last is ${count}.`);
    }
    return [first, Math.min(last, count)];
  });
}

const spelled = (ranges: Range[]): string =>
  ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');

export function spellNumbers(numbers: number[]): string {
  const ranges: Range[] = [];
  for (const number of numbers) {
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return (
    spelled(ranges.slice(0, RANGES_NAMED_MAX)) +
    (ranges.length > RANGES_NAMED_MAX ? ' and more' : '')
  );
}

/** Goes through the pages that were asked for while there is room and time, and names the rest. */
export async function eachPage(
  { noun, count }: { noun: Noun; count: number },
  job: Job,
  sink: TextSink,
  conversion: Conversion,
  write: (number: number, heading: (label?: string) => string) => Promise<void>,
): Promise<void> {
  conversion.pageCount = count;
  if (count === 0) return;
  const ranges = rangesIn(job.pages ?? '1-', count, noun);
  const endMs = performance.now() + job.timeoutMs * TIME_SHARE_MAX;
  const done: number[] = [];
  for (const [index, [first, last]] of ranges.entries()) {
    for (let number = first; number <= last; number += 1) {
      const isOut =
        done.length >= job.pagesMax || sink.fullness > FULLNESS_MAX || performance.now() > endMs;
      if (isOut && done.length > 0) {
        const rest = spelled([[number, last], ...ranges.slice(index + 1)]);
        const without = job.offset > 0 ? ' and no `offset`' : '';
        conversion.isCut = true;
        conversion.notes.push(
          `The document has ${count} ${noun}s, and this is only ${spellNumbers(done)}. ` +
            `For more, call again with \`pages: "${rest}"\`${without}.`,
        );
        return;
      }
      await write(number, (label) => {
        const heading = pageHeading(noun, number, count, label);
        conversion.headingsLength += heading.length + (done.length > 0 ? 4 : 2);
        return heading;
      });
      done.push(number);
    }
  }
}
