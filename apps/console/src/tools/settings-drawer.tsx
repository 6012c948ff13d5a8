import type { ReactNode } from 'react';
import { type JsonObject, request } from '../api/client.ts';
import type { EffectiveSettings } from '../api/generated/api.ts';
import { useTenant } from '../api/hooks.ts';
import { type Stored, useDraft, useStored } from '../forms/draft.ts';
import { SaveForm } from '../forms/save-form.tsx';
import { SchemaForm } from '../forms/schema-form.tsx';
import { useSchemaReader } from '../forms/api-schema.ts';
import { Tag } from '../ui/badges.tsx';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { Loaded } from '../ui/states.tsx';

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
  const own = useStored(routeOf(agent), { agent, tool });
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
    request(tenant, `${method} ${routeOf(agent)}`, { agent, tool, body, ...draft.condition });
  const level = agent ? 'agent' : 'tenant';
  const reset = stored.version && (
    <Action
      label="Reset to default"
      done={`Reset ${tool}.`}
      confirm={`This ${level}'s settings for ${tool} are removed, and the next tier's apply.`}
      run={() => write('DELETE').then(close)}
    />
  );
  return (
    <SaveForm
      label={`Save for this ${level}`}
      save={() => write('PUT', draft.value)}
      done={`Saved the settings of ${tool}.`}
      onSaved={close}
      draft={draft}
      actions={reset}
    >
      <SchemaForm
        label="Settings"
        schema={useSchemaReader('settings')(inForce?.schema)}
        value={draft.value}
        onChange={draft.edit}
      />
    </SaveForm>
  );
}
