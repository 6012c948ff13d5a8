import type { ReactNode } from 'react';
import { isObject, type JsonObject } from '../api/client.ts';
import { useList, useRead, useSend } from '../api/hooks.ts';
import type { ResourceKind } from '../forms/resource-drawer.tsx';
import { ResourceList } from '../forms/resource-list.tsx';
import { Enabled, Status, Tags } from '../ui/badges.tsx';
import { TabbedPage } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { PolicyEditor, Replay } from './policy-editor.tsx';

// oxfmt-ignore
const ELSEWHERE = [
  'agents', 'secrets', 'settings', 'hooks', 'custom_tools', 'secure_cli', 'mcp_servers', 'teams',
];

function withRule(rule: JsonObject, tenant: JsonObject): JsonObject {
  const tools = isObject(tenant.tools) ? tenant.tools : {};
  const rules: JsonObject[] = Array.isArray(tools.rules) ? tools.rules : [];
  const others = rules.filter(({ name }) => name !== rule.name);
  return { ...tenant, tools: { ...tools, rules: [...others, rule] } };
}

const RULE: ResourceKind = {
  noun: 'rule',
  route: '~/rules',
  schema: 'RuleConfig',
  nameKey: 'name',
  preview: (rule) => (
    <>
      {!rule.tools && !rule.when && (
        <p className="notice warning">With neither tools nor when, this rule matches every call.</p>
      )}
      <Replay value={rule} place={withRule} />
    </>
  ),
};
const HOOK: ResourceKind = {
  noun: 'hook',
  route: '~/hooks',
  schema: 'HookConfig',
  nameKey: 'name',
};

export function PolicyPage(): ReactNode {
  return (
    <TabbedPage
      title="Policy"
      about="What holds for every agent of this tenant."
      view="policy"
      tabs={[
        { title: 'Rules', path: '', content: <Rules /> },
        { title: 'Hooks', path: 'hooks', content: <Hooks /> },
        { title: 'Lists and limits', path: 'limits', content: <TenantPolicy /> },
      ]}
    />
  );
}

function Rules(): ReactNode {
  return (
    <ResourceList
      kind={RULE}
      about="A rule judges a call by its arguments. The strictest match wins."
      list={useList('GET ~/rules', {})}
      columns={[
        {
          title: 'Tools',
          look: 'wide',
          cell: ({ value }) => <Tags items={value.tools ?? []} none="All" />,
        },
        {
          title: 'When',
          look: 'wide mono muted fill',
          cell: ({ value }) => value.when ?? 'always',
        },
        { title: 'Verdict', cell: ({ value }) => <Status state={value.verdict} /> },
      ]}
    />
  );
}

function Hooks(): ReactNode {
  return (
    <ResourceList
      kind={HOOK}
      about="A hook is asked before a call is judged, and may block it or rewrite its arguments."
      list={useList('GET ~/hooks', {})}
      columns={[
        {
          title: 'Tools',
          look: 'wide',
          cell: ({ value }) => <Tags items={value.tools ?? []} none="All" />,
        },
        {
          title: 'Answered at',
          look: 'wide mono muted fill',
          cell: ({ value }) => value.url ?? value.subject ?? 'NATS',
        },
        { title: 'State', cell: ({ value }) => <Enabled value={value.enabled} /> },
      ]}
    />
  );
}

function TenantPolicy(): ReactNode {
  const send = useSend();
  return (
    <Loaded from={useRead('GET ~', {})}>
      {(stored) => (
        <PolicyEditor
          stored={stored}
          schema="TenantConfig"
          hidden={ELSEWHERE}
          save={(body, condition) => send('PUT ~', { body, ...condition })}
          place={(tenant) => tenant}
        />
      )}
    </Loaded>
  );
}
