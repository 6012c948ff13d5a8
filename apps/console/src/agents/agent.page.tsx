import type { ReactNode } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { isObject } from '../api/client.ts';
import { useRead, useSend } from '../api/hooks.ts';
import { PolicyEditor } from '../policy/policy-editor.tsx';
import { BuiltInSettings } from '../tools/built-in-settings.tsx';
import { DenyGroups } from '../tools/deny-groups.tsx';
import { agentView, useLinks } from '../ui/address.ts';
import { Enabled } from '../ui/badges.tsx';
import { Action } from '../ui/dialogs.tsx';
import { TabbedPage } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { forgetUnsaved } from '../ui/unsaved.tsx';
import { EffectiveTools } from './effective-tools.tsx';

export function AgentPage(): ReactNode {
  const { agent = '' } = useParams();
  const link = useLinks();
  const send = useSend();
  const navigate = useNavigate();
  const stored = useRead('GET ~/agents/{agent}', { agent });
  const policy = (
    <Loaded from={stored}>
      {(it) => (
        <PolicyEditor
          key={agent}
          stored={it}
          schema="AgentConfig"
          hidden={['settings', 'shell_deny_groups']}
          save={(body, condition) => send('PUT ~/agents/{agent}', { agent, body, ...condition })}
          place={(value, { agents, ...tenant }) => ({
            ...tenant,
            agents: { ...(isObject(agents) && agents), [agent]: value },
          })}
        />
      )}
    </Loaded>
  );
  const actions = stored.data && (
    <>
      <Enabled value={stored.data.value.enabled} />
      <Link className="button" to={link('calls', { agent_id: agent })}>
        Its calls
      </Link>
      <Action
        label="Remove"
        look="danger"
        done={`Removed ${agent}.`}
        confirm={`Calls that name ${agent} will be refused, and keys for it alone are revoked. Its journal and workspaces stay.`}
        run={() =>
          send('DELETE ~/agents/{agent}', { agent, 'if-match': stored.data.version }).then(() => {
            forgetUnsaved();
            return navigate(link('agents'));
          })
        }
      />
    </>
  );
  return (
    <TabbedPage
      title={agent}
      about={stored.data?.value.description}
      actions={actions}
      view={agentView(agent)}
      tabs={[
        { title: 'Effective tools', path: '', content: <EffectiveTools agent={agent} /> },
        { title: 'Policy', path: 'policy', content: policy },
        { title: 'Settings', path: 'settings', content: <BuiltInSettings agent={agent} /> },
        { title: 'Deny groups', path: 'deny-groups', content: <DenyGroups agent={agent} /> },
      ]}
    />
  );
}
