import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError, type JsonObject, request } from '../api/client.ts';
import type { EffectiveSettings } from '../api/generated/api.ts';
import { useTenant, useWrite } from '../api/hooks.ts';
import { type Stored, useDraft } from '../forms/draft.ts';
import { Form, SchemaForm } from '../forms/schema-form.tsx';
import { readSchema } from '../forms/schema.ts';
import { Tag } from '../ui/badges.tsx';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { Loaded, Problem } from '../ui/states.tsx';

interface SettingsProps {
  tool: string;
  about?: string;
  agent?: string;
  inForce?: EffectiveSettings;
}

export function Tier({ tier }: { tier: string }): ReactNode {
  return <Tag tone={tier === 'default' ? 'plain' : 'busy'}>{tier}</Tag>;
}

const routeOf = (agent?: string): string => `${agent ? '~/agents/{agent}' : '~'}/settings/{tool}`;

export function SettingsDrawer(props: SettingsProps): ReactNode {
  const { tool, about, agent, inForce } = props;
  const tenant = useTenant();
  const own = useQuery({
    queryKey: [tenant, 'own settings', agent, tool],
    queryFn: () =>
      request<Stored>(tenant, `GET ${routeOf(agent)}`, { agent, tool }).catch((error: unknown) => {
        if (error instanceof ApiError && error.code === 'not_found') return null;
        throw error;
      }),
    gcTime: 0,
  });
  // An entry wins whole, so a new one starts from the inherited values that it would hide.
  const inherited = { value: inForce && inForce.tier !== 'default' ? inForce.value : {} };
  return (
    <Drawer title={tool} aside={<Tier tier={inForce?.tier ?? 'default'} />}>
      {about && <p className="muted">{about}</p>}
      {!inForce && (
        <p className="notice plain">This tool reads no settings, so an entry here has no effect.</p>
      )}
      <Loaded from={own}>
        {(stored) => <SettingsForm {...props} stored={stored ?? inherited} />}
      </Loaded>
    </Drawer>
  );
}

function SettingsForm({
  tool,
  agent,
  inForce,
  stored,
}: SettingsProps & { stored: Stored }): ReactNode {
  const tenant = useTenant();
  const close = useCloseDrawer();
  const draft = useDraft(stored);
  const write = (method: string, body?: JsonObject): Promise<unknown> =>
    request(tenant, `${method} ${routeOf(agent)}`, {
      agent,
      tool,
      body,
      'if-match': draft.version,
    });
  const save = useWrite(() => write('PUT', draft.value), `Saved the settings of ${tool}.`);
  const level = agent ? 'agent' : 'tenant';
  const footer = (
    <>
      <Problem error={save.error} />
      <button className="primary" disabled={save.isPending}>
        Save for this {level}
      </button>
      {stored.version && (
        <Action
          label="Reset to default"
          done={`Reset ${tool}.`}
          confirm={`This ${level}'s settings for ${tool} are removed, and the next tier's apply.`}
          run={() => write('DELETE').then(close)}
        />
      )}
    </>
  );
  return (
    <Form onSubmit={() => save.mutate(undefined, { onSuccess: close })} footer={footer}>
      <SchemaForm
        label="Settings"
        schema={readSchema(inForce?.schema)}
        value={draft.value}
        onChange={draft.edit}
      />
    </Form>
  );
}
