import type { ReactNode } from 'react';
import { relativeTime, words } from './format.ts';

export type Tone = 'good' | 'warning' | 'bad' | 'busy' | 'plain';

const STATES: Record<Exclude<Tone, 'plain'>, string> = {
  good: 'ok allow kept restored completed connected per_user approved enabled available up added active ready',
  warning: `ask awaiting_approval awaiting_input in_review blocked stale reconnecting changed held denied
    rate_limited invalid_arguments unknown_tool unknown_agent bad_request conflict too_large
    overloaded quota_exceeded warning`,
  bad: 'deny removed failed tool_failed timeout unavailable outcome_unknown internal not_found down rejected',
  busy: 'running in_progress connecting',
};

const TONES = new Map(
  Object.entries(STATES).flatMap(([tone, states]) =>
    states.split(/\s+/).map((state) => [state, tone]),
  ),
);

export function Status({ state, label }: { state: string; label?: string }): ReactNode {
  return <span className={`status ${TONES.get(state) ?? 'plain'}`}>{label ?? words(state)}</span>;
}

export function Enabled({ value = true }: { value?: boolean }): ReactNode {
  return <Status state={value ? 'enabled' : 'disabled'} />;
}

export function Tag({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`tag ${tone}`}>{children}</span>;
}

export function Tags({ items, none = '–' }: { items: string[]; none?: string }): ReactNode {
  if (items.length === 0) return <span className="muted">{none}</span>;
  return (
    <span className="tags">
      {[...new Set(items)].map((item) => (
        <Tag key={item}>{item}</Tag>
      ))}
    </span>
  );
}

export function Ago({ at }: { at: string }): ReactNode {
  if (!at) return <span className="muted">–</span>;
  return (
    <time className="muted" dateTime={at} title={new Date(at).toLocaleString()}>
      {relativeTime(at)}
    </time>
  );
}
