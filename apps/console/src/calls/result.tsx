import type { ReactNode } from 'react';
import type { CallResult } from '../api/generated/api.ts';
import { Tag } from '../ui/badges.tsx';
import { count, plural } from '../ui/format.ts';
import { Code } from '../ui/text.tsx';

export function Result({ result }: { result: CallResult }): ReactNode {
  const { for_llm, for_user, structured, media, redactions, truncated, progress } = result;
  return (
    <div className="stack tight">
      <Code value={for_llm} label="the result" />
      {progress && <p className="muted">{progress.message}</p>}
      {(redactions > 0 || truncated) && (
        <div className="tags">
          {redactions > 0 && <Tag tone="warning">{plural(redactions, 'secret')} removed</Tag>}
          {truncated && <Tag>Cut to size</Tag>}
        </div>
      )}
      {for_user && for_user !== for_llm && (
        <details>
          <summary>For the user</summary>
          <Code value={for_user} label="the text for the user" />
        </details>
      )}
      {structured !== undefined && (
        <details>
          <summary>Structured result</summary>
          <Code value={structured} label="the structured result" />
        </details>
      )}
      {media.map(({ path, mime_type, size }) => (
        <p key={path}>
          <code>{path}</code> <span className="hint">{`${mime_type}, ${count(size)} bytes`}</span>
        </p>
      ))}
    </div>
  );
}
