import type { ReactNode } from 'react';
import { useMay } from '../api/hooks.ts';
import { TabbedPage } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { LoadMore } from '../ui/table.tsx';
import { AccessRequests } from './access-requests.tsx';
import { HeldCall } from './held-call.tsx';
import { useWaiting } from './waiting.ts';

export function ApprovalsPage(): ReactNode {
  const held = { title: 'Held calls', path: '', content: <HeldCalls /> };
  const access = { title: 'MCP access', path: 'access', content: <AccessRequests /> };
  return (
    <TabbedPage
      title="Approvals"
      about="Nothing here runs until a person says so."
      view="approvals"
      tabs={useMay('GET ~/mcp/requests') ? [held, access] : [held]}
    />
  );
}

function HeldCalls(): ReactNode {
  const { calls } = useWaiting();
  return (
    <Loaded from={calls}>
      {(items) => (
        <div className="stack readable">
          {items.map((detail) => (
            <HeldCall key={detail.call.record_id} detail={detail} />
          ))}
          {items.length === 0 && (
            <Empty title="No call is waiting">
              A call is held here when a rule or the shell guard says <code>ask</code>.
            </Empty>
          )}
          <LoadMore list={calls} />
        </div>
      )}
    </Loaded>
  );
}
