import { type ReactNode, useState } from 'react';
import type { Erasure } from '../api/generated/api.ts';
import { SLOW_MS, useList, useMay, useSend, useTenant } from '../api/hooks.ts';
import { NameField } from '../forms/resource-drawer.tsx';
import { Status } from '../ui/badges.tsx';
import { Action } from '../ui/dialogs.tsx';
import { clockTime, count, words } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Exact } from '../ui/text.tsx';
import type { News } from '../ui/toasts.tsx';

const counted = ({ removed }: Erasure): string =>
  removed
    .flatMap((part) => (part.count ? `${words(part.what)}: ${count(part.count)}` : []))
    .join(', ');

const COLUMNS: Column<Erasure>[] = [
  { title: 'Time', look: 'time', cell: ({ at }) => clockTime(at) },
  { title: 'Asked by', look: 'name', cell: ({ by }) => by },
  {
    title: 'State',
    cell: ({ complete }) => (
      <Status
        state={complete ? 'completed' : 'warning'}
        label={complete ? 'complete' : 'incomplete'}
      />
    ),
  },
  {
    title: 'Removed, besides files and knowledge',
    look: 'wide wrap muted',
    cell: (it) => counted(it) || 'nothing',
  },
];

export function Erasures(): ReactNode {
  return (
    <>
      {useMay('POST ~/erasures') && <Eraser />}
      <Section
        title="Past erasures"
        aside={<span className="hint">They do not name the person.</span>}
      >
        <Table
          label="Erasures"
          list={useList('GET ~/erasures', {}, { refreshMs: SLOW_MS })}
          columns={COLUMNS}
          keyOf={({ id }) => id}
          empty={<Empty title="Nobody has been erased" />}
        />
      </Section>
    </>
  );
}

/** An id with a typing mistake is erased without complaint, so finding nothing is no good news. */
function newsOf(user: string, erasure: Erasure): News {
  if (counted(erasure)) return { text: `Erased ${user}.`, tone: 'good' };
  const text = `No call or other record of ${user} was found. Any files and knowledge under that id are gone. Check its spelling.`;
  return { text, tone: 'warning' };
}

function Eraser(): ReactNode {
  const send = useSend();
  const tenant = useTenant();
  const [user, setUser] = useState('');
  async function erase(typed: string): Promise<Erasure> {
    if (typed !== user.trim()) throw new Error(`That is not ${user}. Nothing was erased.`);
    const erasure = await send('POST ~/erasures', { body: { user_id: user } });
    setUser('');
    return erasure;
  }
  const question = (
    <p>
      Everything that {tenant} holds of{' '}
      <strong>
        <Exact text={user} />
      </strong>{' '}
      is removed, and their open calls, runs and tasks are cancelled. This cannot be undone.
    </p>
  );
  return (
    <Section card title="Erase a user">
      <p className="muted readable">
        Removes their calls' arguments and results, their files, memory, sessions, schedules,
        credentials and sign-ins. Events stay without their text, so the journal still verifies.
        Stop their traffic first: later calls are recorded as usual.
      </p>
      <div className="row bottom">
        <NameField label="User id" value={user} onChange={setUser} />
        {user.trim() ? (
          <Action
            label="Erase"
            look="danger"
            confirm={question}
            note="Type the id again to go on"
            run={erase}
            done={(erasure) => newsOf(user, erasure)}
          />
        ) : (
          <button type="button" className="danger" disabled>
            Erase
          </button>
        )}
      </div>
    </Section>
  );
}
