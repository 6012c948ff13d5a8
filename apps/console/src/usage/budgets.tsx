import { type ReactNode, useState } from 'react';
import type { BudgetHolder, BudgetState } from '../api/generated/api.ts';
import { SLOW_MS, useMay, useRead, useSend } from '../api/hooks.ts';
import { PolicyEditor } from '../policy/policy-editor.tsx';
import { Tag } from '../ui/badges.tsx';
import { relativeTime } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { money } from './money.ts';

const HOLDERS_AT_FIRST = 5;
/** As for the event `usage.budget_reached`. */
const WARNING_PERCENT = 80;

export function Budgets(): ReactNode {
  const report = useRead('GET ~/usage', { page_size: 1 }, { refreshMs: SLOW_MS });
  return (
    <>
      <Loaded from={report}>
        {({ budgets, currency }) =>
          budgets.length === 0 ? (
            <Empty title="No budgets">Nothing limits what this tenant spends.</Empty>
          ) : (
            <div className="columns">
              {budgets.map((budget, index) => (
                <Budget key={index} budget={budget} currency={currency} />
              ))}
            </div>
          )
        }
      </Loaded>
      {useMay() && <BudgetEditor />}
    </>
  );
}

function Budget({ budget, currency }: { budget: BudgetState; currency: string }): ReactNode {
  const { amount, period, per, renews_at, holders } = budget;
  const [showsAll, setShowsAll] = useState(false);
  const title = `${money(amount)} ${currency} a ${period}, for ${per === 'tenant' ? 'the' : 'each'} ${per}`;
  const renewal = (
    <time className="hint" dateTime={renews_at} title={new Date(renews_at).toLocaleString()}>
      Renews {relativeTime(renews_at)}
    </time>
  );
  return (
    <Section card title={title} aside={renewal}>
      {holders.length === 0 && <p className="muted">Nothing is spent so far.</p>}
      <ul className="stack tight">
        {holders.slice(0, showsAll ? undefined : HOLDERS_AT_FIRST).map((holder, index) => (
          <Holder key={index} holder={holder} budget={budget} />
        ))}
      </ul>
      {!showsAll && holders.length > HOLDERS_AT_FIRST && (
        <button type="button" onClick={() => setShowsAll(true)}>
          Show the {holders.length} who spent most
        </button>
      )}
    </Section>
  );
}

function Holder({ holder, budget }: { holder: BudgetHolder; budget: BudgetState }): ReactNode {
  const { key, spent, reserved, is_exhausted } = holder;
  const percentOf = (part: string): number => (100 * Number(part)) / Number(budget.amount) || 0;
  const nearTone = percentOf(spent) >= WARNING_PERCENT ? 'warning' : 'accent';
  return (
    <li className="holder">
      <span className="row">
        {key || <span className="muted">No {budget.per}</span>}
        {is_exhausted && <Tag tone="bad">Priced calls are refused</Tag>}
      </span>
      <span className="muted">
        {money(spent)} of {money(budget.amount)}
        {Number(reserved) > 0 && `, and ${money(reserved)} reserved`}
      </span>
      <span className="meter">
        <span
          className={is_exhausted ? 'bad' : nearTone}
          style={{ width: `${Math.min(percentOf(spent), 100)}%` }}
        />
        <span className="plain" style={{ width: `${Math.min(percentOf(reserved), 100)}%` }} />
      </span>
    </li>
  );
}

function BudgetEditor(): ReactNode {
  const send = useSend();
  return (
    <Loaded from={useRead('GET ~', {})}>
      {(stored) => (
        <PolicyEditor
          label="This tenant's own budgets"
          stored={stored}
          schema="TenantConfig"
          only={['budgets']}
          save={(body, condition) => send('PUT ~', { body, ...condition })}
        />
      )}
    </Loaded>
  );
}
