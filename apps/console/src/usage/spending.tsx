import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { UsageItem, UsageReport } from '../api/generated/api.ts';
import { fixedList, SLOW_MS, useSend, useTenant } from '../api/hooks.ts';
import { Plot } from '../overview/plot.tsx';
import { useAddress, useLinks } from '../ui/address.ts';
import { SelectFilter } from '../ui/filters.tsx';
import { count, duration, plural } from '../ui/format.ts';
import { Section, Toolbar } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { money } from './money.ts';
import {
  type Day,
  dayName,
  daysOfMonth,
  everyDay,
  isMonth,
  monthName,
  pastMonths,
} from './months.ts';

const GROUPINGS = ['tool', 'agent', 'user'] as const;
const ROWS_MAX = 200;
/** The smallest amount that a price can have. */
const LEAST_COST = 1e-12;

type Grouping = (typeof GROUPINGS)[number];

const seconds = (value: number): string => duration(value * 1_000);

const UNITS: [key: Exclude<keyof UsageItem, 'key' | 'cost'>, title: string, show: typeof count][] =
  [
    ['cpu_seconds', 'CPU time', seconds],
    ['wall_seconds', 'Run time', seconds],
    ['input_tokens', 'Tokens in', count],
    ['output_tokens', 'Tokens out', count],
    ['searches', 'Searches', count],
    ['images', 'Images', count],
    ['media_seconds', 'Media', seconds],
    ['characters', 'Characters', count],
    ['storage_gb_days', 'GB-days', money],
  ];

export function Spending(): ReactNode {
  const address = useAddress();
  const send = useSend();
  const month = address.get('month');
  const days = isMonth(month) ? daysOfMonth(month) : {};
  const by = GROUPINGS.find((it) => it === address.get('by')) ?? 'tool';
  // One read for both, so that the charts and the table are never of different moments.
  const usage = useQuery({
    queryKey: [useTenant(), 'usage', days, by],
    queryFn: async () => {
      const [daily, grouped] = await Promise.all([
        send('GET ~/usage', { ...days, group_by: 'day' }),
        send('GET ~/usage', { ...days, group_by: by, page_size: ROWS_MAX }),
      ]);
      return { daily, grouped, by };
    },
    refetchInterval: SLOW_MS,
    placeholderData: (last) => last,
  });
  const daily = usage.data?.daily;
  return (
    <>
      <Toolbar about={daily && `${dayName(daily.since)} to ${dayName(daily.until)}, in UTC.`}>
        <SelectFilter
          name="month"
          label="Month"
          any="This month"
          options={pastMonths()}
          show={monthName}
        />
      </Toolbar>
      <Loaded from={usage}>
        {(it) => (
          <>
            <SpentBudgets report={it.daily} />
            <Totals report={it.daily} />
            <div className="columns leading">
              <DailyChart
                title="Cost by day"
                name={it.daily.currency}
                report={it.daily}
                of="cost"
              />
              <DailyChart title="Calls by day" name="Calls that ran" report={it.daily} of="calls" />
            </div>
            <Breakdown report={it.grouped} by={it.by} />
          </>
        )}
      </Loaded>
    </>
  );
}

function SpentBudgets({ report: { budgets } }: { report: UsageReport }): ReactNode {
  const link = useLinks();
  const spent = budgets.filter(({ holders }) => holders.some((it) => it.is_exhausted));
  if (spent.length === 0) return null;
  return (
    <div className="notice warning">
      <p>
        Priced calls are being refused under{' '}
        <Link to={link('usage/budgets')}>{plural(spent.length, 'budget')}</Link>.
      </p>
    </div>
  );
}

function Totals({ report: { total, currency } }: { report: UsageReport }): ReactNode {
  const { cost, calls, wall_seconds, cpu_seconds, input_tokens, output_tokens } = total;
  const figures = [
    ['Cost', money(cost), Number(cost) > 0 ? currency : 'nothing with a price was used'],
    ['Calls', count(calls), 'that ran, failed ones too'],
    ['Commands', seconds(wall_seconds), `${seconds(cpu_seconds)} of CPU time`],
    [
      'Tokens',
      count(input_tokens + output_tokens),
      `${count(input_tokens)} in, ${count(output_tokens)} out`,
    ],
  ];
  return (
    <div className="totals">
      {figures.map(([name, value, note]) => (
        <div key={name}>
          <span>{name}</span>
          <strong>{value}</strong>
          <span className="hint">{note}</span>
        </div>
      ))}
    </div>
  );
}

interface DailyChartProps {
  title: string;
  name: string;
  report: UsageReport;
  of: 'cost' | 'calls';
}

function DailyChart({ title, name, report, of: key }: DailyChartProps): ReactNode {
  const points = everyDay(report);
  const of = ({ used }: Day): number => Number(used?.[key] ?? 0);
  const tone = key === 'cost' ? 'accent' : 'teal';
  return (
    <Plot
      title={title}
      points={points}
      series={[{ name, tone, of }]}
      highest={Math.max(...points.map(of)) || 1}
      least={key === 'cost' ? LEAST_COST : 1}
      show={key === 'cost' ? money : count}
      nameOf={dayName}
    >
      {(heightOf) => (
        <path
          className={`bars ${tone}`}
          d={points.map((day, x) => `M${x + 0.14} 100h.72V${heightOf(of(day))}h-.72z`).join('')}
        />
      )}
    </Plot>
  );
}

function Breakdown({ report, by }: { report: UsageReport; by: Grouping }): ReactNode {
  const address = useAddress();
  const { items, total, currency, next_page_token } = report;
  const shareOf = ({ cost }: UsageItem): number => (100 * Number(cost)) / (Number(total.cost) || 1);
  const columns: Column<UsageItem>[] = [
    {
      title: by.replace(/^./, (letter) => letter.toUpperCase()),
      look: by === 'tool' ? 'mono name' : 'name',
      cell: ({ key }) => key || <span className="muted">No {by}</span>,
    },
    {
      title: 'Share of the cost',
      look: 'wide fill',
      cell: (item) => (
        <span className="meter" title={`${shareOf(item).toFixed(1)}%`}>
          <span className="accent" style={{ width: `${shareOf(item)}%` }} />
        </span>
      ),
    },
    { title: 'Calls', look: 'number', cell: ({ calls }) => count(calls) },
    ...UNITS.filter(([key]) => total[key] > 0).map(([key, title, show]) => ({
      title,
      look: 'wide number muted',
      cell: (item: UsageItem) => (item[key] > 0 ? show(item[key]) : '–'),
    })),
    {
      title: `Cost, ${currency}`,
      look: 'number',
      cell: ({ cost }) => <span title={cost}>{money(cost)}</span>,
    },
  ];
  const choice = (
    <div className="segments" role="group" aria-label="Group by">
      {GROUPINGS.map((it) => (
        <button
          key={it}
          type="button"
          aria-pressed={it === by}
          onClick={() => address.set({ by: it })}
        >
          By {it}
        </button>
      ))}
    </div>
  );
  return (
    <Section title="Where it went" aside={choice}>
      <Table
        label={`Usage by ${by}`}
        list={fixedList(items)}
        columns={columns}
        keyOf={({ key }) => key}
        empty={<Empty title="Nothing was used in these days" />}
      />
      {next_page_token && (
        <p className="hint">
          These are the {ROWS_MAX} dearest. The totals count all, and <code>toolplane usage</code>{' '}
          lists them.
        </p>
      )}
    </Section>
  );
}
