import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import type { Activity, ActivityPoint, ToolActivity } from '../api/generated/api.ts';
import { useLinks } from '../ui/address.ts';
import { count, duration } from '../ui/format.ts';
import { Plot, type Series } from './plot.tsx';

type Counts = Omit<ToolActivity, 'tool'>;

const OUTCOMES = [
  { name: 'Failed', tone: 'bad', of: ({ failed }: Counts) => failed },
  { name: 'Refused', tone: 'warning', of: ({ refused }: Counts) => refused },
  { name: 'Succeeded', tone: 'accent', of: ({ ok }: Counts) => ok },
];

const PERCENTILES: Series<ActivityPoint>[] = [
  { name: 'Median', tone: 'accent', of: ({ p50_ms }) => p50_ms },
  { name: '95th percentile', tone: 'teal', of: ({ p95_ms }) => p95_ms },
];

export const sumOf = ({ ok, failed, refused }: Counts): number => ok + failed + refused;

/** Links to the calls behind a number, which counts only those that have finished. */
export function useCountedCalls(): (filter: Record<string, string>) => string {
  const link = useLinks();
  return (filter) => link('calls', { ...filter, state: 'finished' });
}

export function CallsChart({ activity: { points, step_ms } }: { activity: Activity }): ReactNode {
  const linkToCalls = useCountedCalls();
  const navigate = useNavigate();
  function showCalls({ at }: ActivityPoint): void {
    const until = new Date(Date.parse(at) + step_ms).toISOString();
    void navigate(linkToCalls({ since: at, until }));
  }
  const highest = Math.max(...points.map(sumOf));
  return (
    <Plot
      title="Calls"
      points={points}
      series={OUTCOMES}
      highest={highest}
      show={count}
      onPick={showCalls}
    >
      {(heightOf) =>
        OUTCOMES.map(({ name, tone, of }, layer) => {
          const bars = points.map((point, x) => {
            const below = OUTCOMES.slice(0, layer).reduce((sum, it) => sum + it.of(point), 0);
            return `M${x + 0.14} ${heightOf(below)}h.72V${heightOf(below + of(point))}h-.72z`;
          });
          return <path key={name} className={`bars ${tone}`} d={bars.join('')} />;
        })
      }
    </Plot>
  );
}

export function LatencyChart({ activity: { points } }: { activity: Activity }): ReactNode {
  const highest = Math.max(...points.map(({ p95_ms = 0 }) => p95_ms));
  return (
    <Plot title="Latency" points={points} series={PERCENTILES} highest={highest} show={duration}>
      {(heightOf) =>
        PERCENTILES.map(({ name, tone, of }) => {
          const values = points.map(of);
          // A stretch with no calls is a gap, and a point on its own is a short dash.
          const strokes = values.map((value, x) => {
            if (value === undefined) return '';
            const y = heightOf(value);
            return values[x - 1] === undefined ? `M${x + 0.2} ${y}h.6` : `L${x + 0.5} ${y}`;
          });
          return <path key={name} className={`line ${tone}`} d={strokes.join('')} />;
        })
      }
    </Plot>
  );
}

export function BusiestTools({ activity: { tools, total } }: { activity: Activity }): ReactNode {
  const link = useLinks();
  const linkToCalls = useCountedCalls();
  const most = Math.max(...tools.map(sumOf));
  if (tools.length === 0) {
    return (
      <p className="muted">
        No calls in this period. Make one in the <Link to={link('playground')}>playground</Link>.
      </p>
    );
  }
  return (
    <ul className="lines">
      {tools.map((tool) => (
        <li key={tool.tool} className="ranked">
          <Link className="mono" to={linkToCalls({ tool: tool.tool, since: total.at })}>
            {tool.tool}
          </Link>
          <span className="meter">
            {OUTCOMES.toReversed().map(({ name, tone, of }) => (
              <span key={name} className={tone} style={{ width: `${(100 * of(tool)) / most}%` }} />
            ))}
          </span>
          <span className="muted">{count(sumOf(tool))}</span>
        </li>
      ))}
    </ul>
  );
}
