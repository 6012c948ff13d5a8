import { type ReactNode, useState } from 'react';
import type { FileChanges } from '../api/generated/api.ts';
import { useMay, useRead } from '../api/hooks.ts';
import { Tag, type Tone } from '../ui/badges.tsx';
import { plural } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { Exact } from '../ui/text.tsx';

const TONES: Record<string, Tone> = { added: 'good', modified: 'warning', deleted: 'bad' };
const LINE_LOOKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' };

interface FileListProps {
  changes: FileChanges;
  /** Other words for `added`, `modified` and `deleted`. */
  verbs?: Record<string, string>;
}

export function FileList({ changes: { files, count }, verbs }: FileListProps): ReactNode {
  return (
    <ul className="files">
      {files.map(({ path, change }) => (
        <li key={change + path}>
          <Tag tone={TONES[change]}>{verbs?.[change] ?? change}</Tag>
          <code>
            <Exact text={path} />
          </code>
        </li>
      ))}
      {count > files.length && (
        <li className="muted">And {plural(count - files.length, 'other path')}.</li>
      )}
    </ul>
  );
}

/** Read only when it is asked for, since it is worked out from the checkpoints. */
export function CallDiff({ id }: { id: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const read = useRead('GET ~/calls/{id}/diff', { id }, { enabled: isOpen });
  if (!useMay('GET ~/calls/{id}/diff')) return null;
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>The difference</summary>
      {isOpen && (
        <Loaded from={read}>
          {({ diff, truncated }) => (
            <>
              <pre className="diff">
                {diff
                  .replace(/\n$/, '')
                  .split('\n')
                  .map((line, index) => (
                    <span key={index} className={LINE_LOOKS[line.charAt(0)]}>
                      <Exact text={line} />
                    </span>
                  ))}
              </pre>
              {truncated && <p className="muted">It is too long, so some files are left out.</p>}
            </>
          )}
        </Loaded>
      )}
    </details>
  );
}
