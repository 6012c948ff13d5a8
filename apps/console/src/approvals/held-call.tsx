import type { ReactNode } from 'react';
import type { CallDetail } from '../api/generated/api.ts';
import { useSend } from '../api/hooks.ts';
import { Ago } from '../ui/badges.tsx';
import { Action } from '../ui/dialogs.tsx';
import { plural } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Arguments, Exact, Facts } from '../ui/text.tsx';
import { rulingNews } from './ruling-news.ts';

/** Long enough to hear of a call that fails as soon as it starts. */
const WAIT_MS = 1_000;

export function HeldCall({ detail }: { detail: CallDetail }): ReactNode {
  const { call, context, args, argument_redactions, result } = detail;
  return (
    <Section card title={call.tool} aside={<Ago at={call.started_at} />}>
      <div className="stack tight">
        <p className="notice warning">
          <span>
            <Exact text={result.approval?.reason ?? 'Held for approval.'} />
          </span>
        </p>
        <Arguments whole value={args} />
        {argument_redactions > 0 && (
          <p className="hint">
            {plural(argument_redactions, 'secret')} removed from what you see. The call runs with
            the real text.
          </p>
        )}
        <Facts
          of={{
            Agent: call.agent_id,
            User: context?.user_id,
            'Asked by': detail.asked_by,
            Session: context?.session_key,
            Expires: result.approval && <Ago at={result.approval.expires_at} />,
          }}
        />
        <Ruling callId={call.call_id} tool={call.tool} args={args} />
      </div>
    </Section>
  );
}

interface RulingProps {
  callId: string;
  tool: string;
  args: unknown;
}

/** Approving asks again, since a live list can move another call under the pointer. */
export function Ruling({ callId: call_id, tool, args }: RulingProps): ReactNode {
  const send = useSend();
  return (
    <div className="row">
      <Action
        label="Approve"
        needs="POST ~/approvals/{call_id}/approve"
        look="primary"
        done={rulingNews('Approved', tool)}
        confirm={
          <>
            <p>
              This runs <code>{tool}</code> once, now, unless policy has since ruled it out.
            </p>
            <Arguments whole value={args} />
          </>
        }
        run={() =>
          send('POST ~/approvals/{call_id}/approve', { call_id, body: { wait_ms: WAIT_MS } })
        }
      />
      <Action
        label="Reject"
        needs="POST ~/approvals/{call_id}/reject"
        look="danger"
        done={rulingNews('Rejected', tool)}
        confirm="The call ends as denied, and the model is told why."
        note="Reason"
        run={(reason) => send('POST ~/approvals/{call_id}/reject', { call_id, body: { reason } })}
      />
    </div>
  );
}
