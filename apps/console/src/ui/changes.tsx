import type { ReactNode } from 'react';
import type { ConfigChange } from '../api/generated/api.ts';
import { Status } from './badges.tsx';
import { json, plural } from './format.ts';
import { aroundChanges, diffLines } from './line-diff.ts';
import { Exact } from './text.tsx';

const LOOKS = { '+': 'added', '-': 'removed', ' ': undefined };

interface DiffProps {
  before: unknown;
  after: unknown;
  /** Leaves out the lines that are far from any change. */
  brief?: boolean;
}

export function Diff({ before, after, brief }: DiffProps): ReactNode {
  const lines = diffLines(json(before), json(after));
  return (
    <pre className="diff">
      {(brief ? aroundChanges(lines) : lines).map(({ sign, text }, index) => (
        <span key={index} className={LOOKS[sign]}>
          {sign} <Exact text={text} />
        </span>
      ))}
    </pre>
  );
}

export function Changes(props: { changes: ConfigChange[]; changes_omitted: number }): ReactNode {
  const { changes, changes_omitted } = props;
  if (changes.length === 0) return <p className="muted">Nothing changes.</p>;
  return (
    <div className="stack tight">
      {changes.map(({ path, action, before, after }) => (
        <section key={path} className="section">
          <header>
            <code>{path}</code>
            <Status state={action} />
          </header>
          {(before !== undefined || after !== undefined) && <Diff before={before} after={after} />}
        </section>
      ))}
      {changes_omitted > 0 && (
        <p className="muted">And {plural(changes_omitted, 'other change')}.</p>
      )}
    </div>
  );
}
