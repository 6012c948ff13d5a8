import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from 'react';
import type { ActivityPoint } from '../api/generated/api.ts';
import { clockTime } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';

const MOVES: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 };

export interface Series {
  name: string;
  tone: string;
  of: (point: ActivityPoint) => number | undefined;
}

interface PlotProps {
  title: string;
  points: ActivityPoint[];
  series: Series[];
  highest: number;
  show: (value: number) => string;
  onPick?: (point: ActivityPoint) => void;
  /** Draws with one unit across for each point, and `heightOf` down from the top. */
  children: (heightOf: (value: number) => number) => ReactNode;
}

/** A round number whose half is whole, and no less than the value. */
function ceilingOf(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const rounds = [2, 4, 6, 8, 10].map((factor) => factor * power);
  return rounds.find((round) => round >= value) ?? value;
}

/** Axes, a legend, and the values of the point under the pointer or the arrow keys. */
export function Plot({
  title,
  points,
  series,
  highest,
  show,
  onPick,
  children,
}: PlotProps): ReactNode {
  const [index, setIndex] = useState<number>();
  const point = index === undefined ? undefined : points[index];
  const top = ceilingOf(highest);
  const choose = (next: number): void => setIndex(Math.min(Math.max(next, 0), points.length - 1));
  function follow({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * points.length));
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
  const timeOf = (at = ''): string => clockTime(at, { seconds: false });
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
          onPointerMove={follow}
          onPointerLeave={() => setIndex(undefined)}
          onBlur={() => setIndex(undefined)}
          onKeyDown={steer}
          onClick={() => point && onPick?.(point)}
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
          <span>now</span>
        </div>
      </div>
    </Section>
  );
}
