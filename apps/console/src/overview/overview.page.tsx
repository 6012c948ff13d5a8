import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Activity } from '../api/generated/api.ts';
import { SLOW_MS, useRead } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { count, duration } from '../ui/format.ts';
import { Page, Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { BusiestTools, CallsChart, LatencyChart, sumOf, useCountedCalls } from './charts.tsx';
import { McpHealth, ServiceHealth, WaitingForYou } from './health.tsx';

const RANGES = ['1h', '6h', '24h', '7d', '30d'] as const;

export function OverviewPage(): ReactNode {
  const address = useAddress();
  const range = RANGES.find((it) => it === address.get('range')) ?? '1h';
  const activity = useRead('GET ~/activity', { range }, { refreshMs: SLOW_MS, keepLast: true });
  const ranges = (
    <div className="segments" role="group" aria-label="Period">
      {RANGES.map((it) => (
        <button
          key={it}
          type="button"
          aria-pressed={it === range}
          onClick={() => address.set({ range: it })}
        >
          {it}
        </button>
      ))}
    </div>
  );
  return (
    <Page title="Overview" actions={ranges}>
      <Loaded from={activity}>
        {(it) => (
          <>
            <Totals activity={it} />
            <div className="columns leading">
              <CallsChart activity={it} />
              <LatencyChart activity={it} />
            </div>
          </>
        )}
      </Loaded>
      <div className="columns three">
        <div className="stack">
          <WaitingForYou />
          <McpHealth />
        </div>
        <Section card title="Busiest tools">
          {activity.data && <BusiestTools activity={activity.data} />}
        </Section>
        <ServiceHealth />
      </div>
    </Page>
  );
}

function Totals({ activity: { total } }: { activity: Activity }): ReactNode {
  const linkToCalls = useCountedCalls();
  const all = sumOf(total);
  const share = (part: number): string => `${((100 * part) / (all || 1)).toFixed(1)}%`;
  const figures = [
    { name: 'Calls', value: all, note: `${share(total.ok)} succeeded`, outcome: '' },
    {
      name: 'Failed',
      value: total.failed,
      note: `${share(total.failed)} of calls`,
      outcome: 'failed',
    },
    {
      name: 'Refused',
      value: total.refused,
      note: `${share(total.refused)} of calls`,
      outcome: 'refused',
    },
  ];
  return (
    <div className="totals">
      {figures.map(({ name, value, note, outcome }) => (
        <Link key={name} to={linkToCalls({ outcome, since: total.at })}>
          <span>{name}</span>
          <strong>{count(value)}</strong>
          <span className="hint">{all > 0 ? note : 'in this period'}</span>
        </Link>
      ))}
      <div>
        <span>Median latency</span>
        <strong>{duration(total.p50_ms)}</strong>
        <span className="hint">
          {total.p95_ms === undefined ? 'in this period' : `95% within ${duration(total.p95_ms)}`}
        </span>
      </div>
    </div>
  );
}
