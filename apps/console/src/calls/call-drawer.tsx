import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { CallDetail } from '../api/generated/api.ts';
import { LIVE_MS, useActor, useMay, useRead, useSend } from '../api/hooks.ts';
import { Ruling } from '../approvals/held-call.tsx';
import { CallDiff, FileList } from '../sessions/changed-files.tsx';
import { sessionQueryAt } from '../sessions/session-link.ts';
import { UndoButton } from '../sessions/undo.tsx';
import { agentView, useLinks } from '../ui/address.ts';
import { Status } from '../ui/badges.tsx';
import { Action, Drawer } from '../ui/dialogs.tsx';
import { clockTime, duration, plural, words } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Steps } from '../ui/steps.tsx';
import { Arguments, Code, CopyButton, Facts } from '../ui/text.tsx';
import type { News } from '../ui/toasts.tsx';
import { Result } from './result.tsx';

export function CallDrawer({ id }: { id: string }): ReactNode {
  const detail = useRead(
    'GET ~/calls/{id}',
    { id },
    { refreshMs: LIVE_MS, until: ({ call }) => call.state === 'finished' },
  );
  const call = detail.data?.call;
  return (
    <Drawer
      title={call?.tool || 'Call'}
      aside={call && <Status state={call.outcome || call.state} />}
    >
      <Loaded from={detail}>{(it) => <Call detail={it} />}</Loaded>
    </Drawer>
  );
}

function Call({ detail }: { detail: CallDetail }): ReactNode {
  const { call, context, args, argument_redactions, verdict, steps, result, events } = detail;
  const link = useLinks();
  const send = useSend();
  const readsAll = useMay('GET ~');
  // A script waits for one of its calls, and that is the one to rule on.
  const isHeld = call.state === 'awaiting_approval' && !result.approval?.call_id;
  const isRefusal = events[0]?.type === 'call.refused';
  const { script_call_id: script } = call;
  const agent = <Link to={link(agentView(call.agent_id))}>{call.agent_id}</Link>;
  const redactions = <span className="hint">{plural(argument_redactions, 'secret')} removed</span>;
  const me = useActor().name;
  async function cancel(): Promise<News> {
    await send('POST ~/calls/cancel', { body: { call_id: call.call_id } });
    return cancelNews(await send('GET ~/calls/{id}', { id: call.record_id }), me);
  }
  return (
    <>
      <Facts
        of={{
          Agent: readsAll ? agent : call.agent_id,
          User: context?.user_id,
          'Asked by': detail.asked_by,
          Session:
            readsAll && context ? (
              <Link to={link('sessions/timeline', sessionQueryAt(context, call.started_at))}>
                {context.session_key || 'Its timeline'}
              </Link>
            ) : (
              context?.session_key
            ),
          Channel: context?.channel,
          Run:
            context?.run_id &&
            (readsAll ? (
              <Link to={link('runs', { open: context.run_id })}>{context.run_id}</Link>
            ) : (
              context.run_id
            )),
          Script: script && <Link to={link('calls', { open: script })}>{script}</Link>,
          Started: clockTime(call.started_at),
          Took: call.outcome && duration(call.duration_ms),
          'Call id': call.call_id && <Identifier id={call.call_id} label="the call id" />,
          'Record id': isRefusal && <Identifier id={call.record_id} label="the record id" />,
          Trace: detail.trace_id && <Trace id={detail.trace_id} />,
        }}
      />
      <Section title="Arguments" aside={argument_redactions > 0 && redactions}>
        {detail.is_excerpt && <p className="muted">The journal kept only an excerpt.</p>}
        {args === undefined ? (
          <p className="muted">The journal does not hold them.</p>
        ) : (
          <Arguments value={args} whole={isHeld} />
        )}
      </Section>
      {isHeld && <Ruling callId={call.call_id} tool={call.tool} args={args} />}
      <Section title="Result">
        <Result result={result} />
      </Section>
      {context && !!detail.changes?.count && (
        <Section title="Changed files" aside={<UndoButton call={call} session={context} />}>
          <FileList changes={detail.changes} />
          <CallDiff id={call.record_id} />
        </Section>
      )}
      {!!detail.inner_calls?.length && (
        <Section title="The script's calls">
          <ol className="timeline">
            {detail.inner_calls.map(({ record_id, tool, outcome, state }) => (
              <li key={record_id}>
                <Link to={link('calls', { open: record_id })}>{tool}</Link>{' '}
                <Status state={outcome || state} />
              </li>
            ))}
          </ol>
        </Section>
      )}
      {call.state !== 'finished' && !isHeld && (
        <div className="row">
          <Action
            label="Cancel the call"
            needs="POST ~/calls/cancel"
            look="danger"
            confirm="The tool is stopped. What it has already done stays done."
            done={(news) => news}
            run={cancel}
          />
        </div>
      )}
      <Section
        title="Policy"
        aside={
          verdict && <Status state={verdict} label={`${verdict}, at revision ${detail.revision}`} />
        }
      >
        {verdict ? (
          <Steps steps={steps} />
        ) : (
          <p className="muted">It ended before policy was asked.</p>
        )}
      </Section>
      <Section title="Events">
        <ol className="timeline">
          {events.map(({ version, type, at, data }) => (
            <li key={version}>
              <details>
                <summary>
                  <span className="mono">{type}</span> <span className="hint">{clockTime(at)}</span>
                </summary>
                <Code value={data} label={`event ${version}`} />
              </details>
            </li>
          ))}
        </ol>
      </Section>
    </>
  );
}

function cancelNews({ call, events }: CallDetail, me: string): News {
  const by = events.at(-1)?.data.by;
  if (call.outcome === 'cancelled' && by === me) return { tone: 'good', text: 'Cancelled.' };
  const ending = `${words(call.outcome)}${typeof by === 'string' ? `, by ${by}` : ''}`;
  return { tone: 'warning', text: `The call had already ended: ${ending}.` };
}

function Identifier({ id, label }: { id: string; label: string }): ReactNode {
  return (
    <span className="identifier">
      <code>{id}</code>
      <CopyButton text={id} label={label} />
    </span>
  );
}

function Trace({ id }: { id: string }): ReactNode {
  const status = useRead('GET /v1/admin/status', {}, { enabled: useMay('GET /v1/admin/status') });
  const template = status.data?.trace_url ?? '';
  if (!/^https?:\/\//.test(template)) return <Identifier id={id} label="the trace id" />;
  const url = template.replaceAll('{trace_id}', encodeURIComponent(id));
  return (
    <a className="identifier" href={url} target="_blank" rel="noreferrer">
      <code>{id}</code> <ExternalLink />
    </a>
  );
}
