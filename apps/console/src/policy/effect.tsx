import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useLinks } from '../ui/address.ts';
import { Status, Tag } from '../ui/badges.tsx';
import { clockTime, count, plural } from '../ui/format.ts';
import { Exact } from '../ui/text.tsx';
import { DAYS_REPLAYED, keyOf, type Simulation } from './simulation.ts';

const SHIFTS = [
  ['newly_denied', 'newly denied', 'bad'],
  ['newly_held', 'newly held', 'warning'],
  ['newly_allowed', 'newly allowed', 'good'],
  ['unchanged', 'unchanged', 'plain'],
] as const;

export function Effect({ simulation }: { simulation: Simulation }): ReactNode {
  const link = useLinks();
  const unknown = simulation.count('redacted') + simulation.count('erased');
  return (
    <div className="stack tight">
      <p>
        Replayed {plural(simulation.count('calls'), 'call')} from the last {DAYS_REPLAYED} days,
        against the saved policy.
        {unknown > 0 && ` ${count(unknown)} cannot be judged, having been scrubbed, cut or erased.`}
      </p>
      {simulation.isPartial && (
        <p className="notice warning">
          <span>
            There are more. <code>toolplane simulate</code> replays them all.
          </span>
        </p>
      )}
      <div className="tags">
        {SHIFTS.map(([name, label, tone]) => (
          <Tag key={name} tone={simulation.count(name) > 0 ? tone : 'plain'}>
            {count(simulation.count(name))} {label}
          </Tag>
        ))}
      </div>
      {simulation.warnings.map((warning) => (
        <p key={warning} className="notice warning">
          {warning}
        </p>
      ))}
      {simulation.changes.map((change) => (
        <details key={keyOf(change)}>
          <summary>
            <code>{change.tool}</code>
            <span className="muted">
              {plural(change.calls, 'call')} by {change.agent_id}
            </span>
            <span className="row pushed">
              <Status state={change.before} /> <ArrowRight aria-label="becomes" />
              <Status state={change.after} />
            </span>
          </summary>
          <div className="nested">
            {change.examples.map(({ record_id, at, args, reason }) => (
              <div key={record_id}>
                <Link target="_blank" to={link('calls', { open: record_id })}>
                  {clockTime(at)}
                </Link>{' '}
                <code>
                  <Exact text={args} />
                </code>
                <p className="hint">{reason}</p>
              </div>
            ))}
          </div>
        </details>
      ))}
    </div>
  );
}
