import type { ReactNode } from 'react';
import type { McpAccessRequest } from '../api/generated/api.ts';
import { SLOW_MS, useActor, useList, useSend } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { Ago, Tags } from '../ui/badges.tsx';
import { Action } from '../ui/dialogs.tsx';
import { SelectFilter } from '../ui/filters.tsx';
import { Section, Toolbar } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { LoadMore } from '../ui/table.tsx';
import { Exact, Facts } from '../ui/text.tsx';
import type { News } from '../ui/toasts.tsx';

const STATUSES = ['pending', 'approved', 'rejected'] as const;

export function AccessRequests(): ReactNode {
  const address = useAddress();
  const status = STATUSES.find((it) => it === address.get('status')) ?? 'pending';
  const requests = useList('GET ~/mcp/requests', { status }, { refreshMs: SLOW_MS });
  return (
    <div className="stack readable">
      <Toolbar about="Approving a request grants the tools that it names.">
        <SelectFilter name="status" label="Status" options={STATUSES} />
      </Toolbar>
      <Loaded from={requests}>
        {(items) =>
          items.length === 0 ? (
            <Empty title={`No request is ${status}`} />
          ) : (
            items.map((request) => <AccessRequest key={request.id} request={request} />)
          )
        }
      </Loaded>
      <LoadMore list={requests} />
    </div>
  );
}

function AccessRequest({ request }: { request: McpAccessRequest }): ReactNode {
  const { id, server, scope, reason, status, tool_allow } = request;
  const send = useSend();
  const who = `the ${scope} ${scope === 'user' ? request.user_id : request.agent_id}`;
  const tools = <Tags items={tool_allow} none="All of its tools" />;
  const me = useActor().name;
  const review =
    (verb: 'approve' | 'reject', done: string) =>
    async (note: string): Promise<News> => {
      const now = await send(`POST ~/mcp/requests/{id}/${verb}`, { id, body: { note } });
      if (now.reviewed_by === me && now.note === note) return { tone: 'good', text: done };
      const text = `${now.reviewed_by} had already ${now.status} this request, so you changed nothing.`;
      return { tone: 'warning', text };
    };
  return (
    <Section card title={`${server}, for ${who}`} aside={<Ago at={request.requested_at} />}>
      <div className="stack tight">
        <Facts
          of={{
            Tools: tools,
            Reason: reason && <Exact text={reason} />,
            'Decided by': request.reviewed_by,
            Note: request.note,
          }}
        />
        {status === 'pending' && (
          <div className="row">
            <Action
              label="Approve"
              look="primary"
              done={(news) => news}
              confirm={
                <>
                  <p>{`This grants ${who} these tools of ${server}:`}</p>
                  {tools}
                </>
              }
              note="Note"
              run={review('approve', 'Granted.')}
            />
            <Action
              label="Reject"
              look="danger"
              done={(news) => news}
              confirm={`Nothing is granted to ${who}.`}
              note="Note"
              run={review('reject', 'Rejected.')}
            />
          </div>
        )}
      </div>
    </Section>
  );
}
