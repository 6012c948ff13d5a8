import type { ReactNode } from 'react';
import type { PlatformConfig } from '../api/generated/api.ts';
import { fixedList, useRead, useSend } from '../api/hooks.ts';
import { PolicyEditor } from '../policy/policy-editor.tsx';
import { Status, Tag } from '../ui/badges.tsx';
import { Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Code } from '../ui/text.tsx';

type Issuer = NonNullable<NonNullable<PlatformConfig['identity']>['issuers']>[number];
type Binding = NonNullable<Issuer['bindings']>[number] & { place: number };

const COLUMNS: Column<Binding>[] = [
  { title: 'Order', look: 'wide muted', cell: ({ place }) => place },
  { title: 'When', look: 'mono wrap', cell: ({ when }) => <p>{when}</p> },
  {
    title: 'Role',
    cell: ({ role }) => <Tag tone={role === 'master' ? 'warning' : 'plain'}>{role}</Tag>,
  },
  { title: 'Tenant', cell: ({ tenant }) => tenant ?? 'All' },
  { title: 'Agents', look: 'wide', cell: ({ agent_ids }) => agent_ids?.join(', ') || 'All' },
  {
    title: 'Acts for',
    look: 'wide',
    cell: ({ user_claim }) =>
      user_claim ? (
        <>
          The user in <code>{user_claim}</code>
        </>
      ) : (
        'Any user'
      ),
  },
];

/** The issuers that the platform trusts, and the role that each person or workload gets. */
export function CompanySignIn(): ReactNode {
  const send = useSend();
  return (
    <Loaded from={useRead('GET /v1/admin/platform', {})}>
      {(stored) => (
        <>
          {stored.value.identity?.issuers?.map((it) => (
            <Bindings key={it.issuer} issuer={it} />
          ))}
          {!stored.value.identity?.issuers?.length && (
            <Empty title="Only keys are accepted">
              Add an OpenID Connect issuer below, and people can sign in with their company account.
            </Empty>
          )}
          <Section
            title="Redirect URI"
            aside={
              <span className="hint">If TOOLPLANE_PUBLIC_URL is set, it begins with that.</span>
            }
          >
            <Code value={`${location.origin}/auth/callback`} label="the redirect URI" />
          </Section>
          <PolicyEditor
            label="Issuers and their bindings"
            stored={stored}
            schema="PlatformConfig"
            only={['identity']}
            save={(body, condition) => send('PUT /v1/admin/platform', { body, ...condition })}
          />
        </>
      )}
    </Loaded>
  );
}

function Bindings({ issuer: { issuer, client_id, bindings = [] } }: { issuer: Issuer }): ReactNode {
  const use = client_id ? (
    <Status state="enabled" label="Offered at sign-in" />
  ) : (
    <Status state="plain" label="Tokens only: it has no client_id" />
  );
  return (
    <Section title={issuer} aside={use}>
      <Table
        label={`Bindings of ${issuer}`}
        list={fixedList(bindings.map((binding, index) => ({ ...binding, place: index + 1 })))}
        columns={COLUMNS}
        keyOf={({ place }) => String(place)}
        empty={<Empty title="No bindings">Nobody from this issuer is let in.</Empty>}
      />
    </Section>
  );
}
