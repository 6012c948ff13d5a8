import { CircleAlert } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Navigate, useParams } from 'react-router';
import {
  SLOW_MS,
  useActor,
  useIsMaster,
  useList,
  useMay,
  useSend,
  useTenant,
} from '../api/hooks.ts';
import { homeOf } from '../ui/address.ts';
import { Action } from '../ui/dialogs.tsx';
import { announce } from '../ui/toasts.tsx';
import { useViews } from './views.ts';

/** Leads a key from another tenant's address to the same page of its own. */
export function OwnTenantOnly({ children }: { children: ReactNode }): ReactNode {
  const { tenant: own } = useActor();
  const asked = useTenant();
  const [page] = (useParams()['*'] ?? '').split('/');
  const view = useViews().find(({ path }) => path === page)?.path;
  const isAstray = own !== '' && asked !== own;
  useEffect(() => {
    if (isAstray)
      announce(
        `This key belongs to the tenant ${own}, so you see that and not ${asked}.`,
        'warning',
      );
  }, [isAstray, own, asked]);
  return isAstray ? (
    <Navigate replace to={view ? `${homeOf(own)}/${view}` : homeOf(own)} />
  ) : (
    children
  );
}

export function DisabledNotice(): ReactNode {
  const tenant = useTenant();
  const send = useSend();
  const isMaster = useIsMaster();
  // The master's list is long, and is the one that the menu has read.
  const options = {
    enabled: useMay('GET /v1/admin/tenants'),
    whole: true,
    refreshMs: !isMaster && SLOW_MS,
  };
  const summary = useList('GET /v1/admin/tenants', {}, options).data?.find(
    ({ name }) => name === tenant,
  );
  if (!summary || summary.enabled) return null;
  const needsMaster = summary.suspended && !isMaster;
  return (
    <div className="notice warning banner" role="status">
      <CircleAlert />
      <p>
        <strong>{tenant} is disabled.</strong> Its calls are denied, and its schedules and tasks
        wait.
        {needsMaster && ' Only a master key can enable it again.'}
      </p>
      {!needsMaster && (
        <Action
          label="Enable the tenant"
          confirm={`The calls, runs and schedules of ${tenant} go on again.`}
          done={`Enabled ${tenant}.`}
          run={() => send('PATCH ~', { body: { enabled: true } })}
        />
      )}
    </div>
  );
}
