import { type KeyboardEvent, type MouseEvent, type ReactNode, useState } from 'react';
import { clockTime } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';

/** On a phone a bar is far narrower than a finger. */
const FINGER_REACH_PX = 20;
const MOVES: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 };

export interface Series<Point> {
  name: string;
  tone: string;
  of: (point: Point) => number | undefined;
}

interface PlotProps<Point> {
  title: string;
  points: Point[];
  series: Series<Point>[];
  highest: number;
  /** The smallest step of the values. By default 1. */
  least?: number;
  show: (value: number) => string;
  /** Names a point by its `at`. By default that is a time, and the last point is now. */
  nameOf?: (at: string) => string;
  onPick?: (point: Point) => void;
  /** Draws with one unit across for each point, and `heightOf` down from the top. */
  children: (heightOf: (value: number) => number) => ReactNode;
}

/** A round number whose half is a whole number of steps, and no less than the value. */
function ceilingOf(value: number, least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, least)));
  const rounds = [2, 4, 6, 8, 10].map((factor) => factor * power);
  return rounds.find((round) => round >= value) ?? value;
}

/** Axes, a legend, and the values of the point under the pointer or the arrow keys. */
export function Plot<Point extends { at: string }>({
  title,
  points,
  series,
  highest,
  least = 1,
  show,
  nameOf,
  onPick,
  children,
}: PlotProps<Point>): ReactNode {
  const [index, setIndex] = useState<number>();
  const point = index === undefined ? undefined : points[index];
  const top = ceilingOf(highest, least);
  const choose = (next: number): void => setIndex(Math.min(Math.max(next, 0), points.length - 1));
  /** The point under the pointer. A finger gets the nearest within its reach that shows anything. */
  function indexAt({ clientX, currentTarget }: MouseEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    const stepPx = width / points.length;
    const distanceOf = (place: number): number => Math.abs(left + (place + 0.5) * stepPx - clientX);
    const reachPx = matchMedia('(pointer: coarse)').matches ? FINGER_REACH_PX : 0;
    const [nearest] = points
      .flatMap((each, place) => (series.some(({ of }) => of(each)) ? place : []))
      .filter((place) => distanceOf(place) < reachPx)
      .sort((one, other) => distanceOf(one) - distanceOf(other));
    return nearest ?? Math.floor((clientX - left) / stepPx);
  }
  function pick(event: MouseEvent): void {
    const place = indexAt(event);
    choose(place);
    if (points[place]) onPick?.(points[place]);
  }
  function steer({ key }: KeyboardEvent): void {
    if (MOVES[key]) choose((index ?? points.length) + MOVES[key]);
    if (key === 'Enter' && point) onPick?.(point);
  }
  const legend = series.map(({ name, tone }) => (
    <span key={name} className={`key ${tone}`}>
      {name}
    </span>
  ));
  const timeOf = (at = ''): string => nameOf?.(at) ?? clockTime(at, { seconds: false });
  return (
    <Section card title={title} aside={<div className="row hint">{legend}</div>}>
      <div className="plot">
        <div className="scale hint">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{show(value)}</span>
          ))}
        </div>
        <div
          className={onPick ? 'canvas pickable' : 'canvas'}
          role="group"
          aria-label={`${title}. The arrow keys read each point.`}
          tabIndex={0}
          onPointerMove={(event) => choose(indexAt(event))}
          onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setIndex(undefined)}
          onBlur={() => setIndex(undefined)}
          onKeyDown={steer}
          onClick={pick}
        >
          <svg viewBox={`0 0 ${points.length} 100`} preserveAspectRatio="none" aria-hidden>
            <path
              className="grid"
              d={[0, 50, 100].map((y) => `M0 ${y}H${points.length}`).join('')}
            />
            {point && <rect className="cursor" x={index} width={1} height={100} />}
            {children((value) => 100 - (100 * value) / top)}
          </svg>
          <div aria-live="polite">
            {point && (
              <div className={(index ?? 0) > points.length / 2 ? 'readout' : 'readout right'}>
                <strong>{timeOf(point.at)}</strong>
                {series.map(({ name, of }, place) => (
                  <p key={name}>
                    {legend[place]} {of(point) === undefined ? '–' : show(of(point) ?? 0)}
                  </p>
                ))}
              </div>
            )}
          </div>
        </div>
        <div className="times hint">
          <span>{timeOf(points[0]?.at)}</span>
          <span>{timeOf(points[points.length >> 1]?.at)}</span>
          <span>{nameOf ? timeOf(points.at(-1)?.at) : 'now'}</span>
        </div>
      </div>
    </Section>
  );
}
