import { useQuery } from '@tanstack/react-query';
import { CircleAlert, CircleCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { AuditCounts, AuditPage } from '../api/generated/api.ts';
import { SLOW_MS, useRead, useSend, useTenant } from '../api/hooks.ts';
import { useLinks } from '../ui/address.ts';
import { Tag } from '../ui/badges.tsx';
import { clockTime, count, plural, words } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Problem } from '../ui/states.tsx';
import { Code, Facts } from '../ui/text.tsx';

const FINDINGS_MAX = 100;

function joined(before: AuditPage, page: AuditPage): AuditPage {
  const sum = (key: keyof AuditCounts): number => before.counts[key] + page.counts[key];
  return {
    ...page,
    counts: {
      seals: sum('seals'),
      verified: sum('verified'),
      erased: sum('erased'),
      unsealed: sum('unsealed'),
      findings: sum('findings'),
    },
    findings: [...before.findings, ...page.findings].slice(0, FINDINGS_MAX),
    notes: [...before.notes, ...page.notes],
  };
}

/** A verdict is shown only after the last page, and only while the head is the one it was asked about. */
export function Verification(): ReactNode {
  const send = useSend();
  const [typed, setTyped] = useState('');
  const [checked, setChecked] = useState(0);
  const head = typed.trim();
  const { data, dataUpdatedAt, error, isFetching, refetch } = useQuery({
    queryKey: [useTenant(), 'verification', head],
    queryFn: async ({ signal }) => {
      setChecked(0);
      let all = await send('GET ~/audit/verify', { head });
      while (all.next_page_token) {
        signal.throwIfAborted();
        setChecked(all.counts.verified);
        all = joined(
          all,
          await send('GET ~/audit/verify', { head, page_token: all.next_page_token }),
        );
      }
      return all;
    },
    enabled: false,
    gcTime: 0,
  });
  return (
    <Section card title="Verify">
      <p className="muted">Compares every event with the signed chain of seals.</p>
      <label className="field">
        An earlier head, if you have kept one
        <input
          className="mono"
          spellCheck={false}
          autoComplete="off"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </label>
      <div className="row">
        <button
          type="button"
          className="primary"
          disabled={isFetching}
          onClick={() => void refetch()}
        >
          Verify
        </button>
        <span className="hint" role="status">
          {isFetching && `Checking… ${checked > 0 ? `${plural(checked, 'event')} so far` : ''}`}
        </span>
      </div>
      {!isFetching && <Problem error={error} />}
      {data && !isFetching && !error && <Verdict report={data} atMs={dataUpdatedAt} />}
      <PresentHead />
    </Section>
  );
}

function Verdict({ report, atMs }: { report: AuditPage; atMs: number }): ReactNode {
  const { counts, findings, notes, pruned_before } = report;
  const link = useLinks();
  const isIntact = counts.findings === 0;
  return (
    <>
      <div className={`notice ${isIntact ? 'good' : 'bad'}`} role={isIntact ? 'status' : 'alert'}>
        {isIntact ? <CircleCheck /> : <CircleAlert />}
        <p>
          {isIntact
            ? 'Every sealed event is as it was written.'
            : `The journal is not as it was written: ${plural(counts.findings, 'finding')}.`}
        </p>
        <span className="hint">{clockTime(new Date(atMs).toISOString())}</span>
      </div>
      <ul className="stack tight">
        {findings.map(({ kind, record_id, detail }, index) => (
          <li key={index}>
            <p>
              <Tag tone="bad">{words(kind)}</Tag> {detail}{' '}
              {record_id && <Link to={link('calls', { open: record_id })}>Open the call</Link>}
            </p>
          </li>
        ))}
      </ul>
      {counts.findings > findings.length && (
        <p className="muted">And {plural(counts.findings - findings.length, 'other finding')}.</p>
      )}
      {notes.map((note) => (
        <p key={note} className="notice warning">
          {note}
        </p>
      ))}
      <Facts
        of={{
          'Events verified': count(counts.verified),
          'Of those, erased': count(counts.erased),
          'Not yet sealed': count(counts.unsealed),
          Seals: count(counts.seals),
          'Kept since': pruned_before && clockTime(pruned_before),
        }}
      />
    </>
  );
}

function PresentHead(): ReactNode {
  const { data, error } = useRead('GET ~/audit/head', {}, { refreshMs: SLOW_MS });
  return (
    <div className="stack tight divided">
      <h2>The present head</h2>
      <p className="muted">
        The chain cannot show that its own end was cut off. Keep this somewhere else, and give it
        above next time.
      </p>
      <Problem error={error} />
      {data &&
        (data.head ? <Code value={data.head} label="the head" /> : <p>Nothing is sealed yet.</p>)}
    </div>
  );
}
