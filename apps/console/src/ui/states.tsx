import { CircleAlert, Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client.ts';
import type { Loadable } from '../api/hooks.ts';

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <Inbox />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({
  error,
  retry,
}: {
  error?: Error | null;
  retry?: () => unknown;
}): ReactNode {
  if (!error) return null;
  const isConflict = error instanceof ApiError && error.code === 'conflict';
  return (
    <div className={`notice ${isConflict ? 'warning' : 'bad'}`} role="alert">
      <CircleAlert />
      <p>{error.message}</p>
      {retry && (
        <button type="button" onClick={() => retry()}>
          Try again
        </button>
      )}
    </div>
  );
}

interface LoadedProps<Data> {
  from: Loadable<Data>;
  children: (data: Data) => ReactNode;
}

/** What was last read stays on screen, under the problem, when reading it again fails. */
export function Loaded<Data>({ from, children }: LoadedProps<Data>): ReactNode {
  const { data, error, refetch } = from;
  return (
    <>
      <Problem error={error} retry={refetch} />
      {data !== undefined && error && <p className="hint">What follows may be out of date.</p>}
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <div className="loading" role="status" aria-label="Loading" />
      )}
    </>
  );
}
