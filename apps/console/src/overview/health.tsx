import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { SLOW_MS, useList, useRead } from '../api/hooks.ts';
import { sizeOf, useWaiting } from '../approvals/waiting.ts';
import { useLinks } from '../ui/address.ts';
import { Status, Tag } from '../ui/badges.tsx';
import { plural } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Loaded, Problem } from '../ui/states.tsx';

const LIVE = { refreshMs: SLOW_MS };

export function WaitingForYou(): ReactNode {
  const link = useLinks();
  const { calls, requests } = useWaiting();
  const reviews = useList('GET ~/tasks', { status: 'in_review' }, LIVE);
  const servers = useRead('GET ~/mcp/servers', {}, LIVE);
  const changed = servers.data?.items.flatMap(({ held }) => held);
  const queues = [
    { name: 'Held calls', size: sizeOf(calls), to: link('approvals') },
    { name: 'MCP access requests', size: sizeOf(requests), to: link('approvals/access') },
    { name: 'Changed MCP tools', size: sizeOf({ data: changed }), to: link('mcp') },
    { name: 'Tasks in review', size: sizeOf(reviews), to: link('board') },
  ];
  return (
    <Section card title="Waiting for a person">
      <Problem error={calls.error ?? requests.error ?? reviews.error ?? servers.error} />
      <ul className="lines">
        {queues.map(({ name, size, to }) => (
          <li key={name}>
            <Link to={to}>{name}</Link>
            <Tag tone={Number.parseInt(size) > 0 ? 'warning' : 'plain'}>{size}</Tag>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function ServiceHealth(): ReactNode {
  return (
    <Section card title="Services">
      <Loaded from={useRead('GET /v1/admin/status', {}, LIVE)}>
        {({ services }) => (
          <ul className="lines">
            {services.map(({ name, replicas, versions }) => (
              <li key={name}>
                <span title={versions.join(', ')}>{name}</span>
                {replicas > 0 ? (
                  <Status state="up" label={plural(replicas, 'replica')} />
                ) : (
                  <Status state="down" />
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

export function McpHealth(): ReactNode {
  const link = useLinks();
  return (
    <Section card title="MCP servers">
      <Loaded from={useRead('GET ~/mcp/servers', {}, LIVE)}>
        {({ items }) => (
          <ul className="lines">
            {items.map(({ name, state }) => (
              <li key={name}>
                <Link to={link('mcp', { open: name })}>{name}</Link>
                <Status state={state} />
              </li>
            ))}
            {items.length === 0 && (
              <li>
                <span className="muted">None yet</span>
                <Link to={link('mcp', { new: '1' })}>Add one</Link>
              </li>
            )}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
