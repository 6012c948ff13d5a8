import { type ReactNode, useEffect, useState } from 'react';
import type { List } from '../api/hooks.ts';
import { Status } from './badges.tsx';

/** A server that hangs gives no error until the request times out. */
const SILENCE_MS_MAX = 8_000;

/** Says "Live" only while answers keep coming. */
export function Live({ list: { error, readAt } }: { list: List<unknown> }): ReactNode {
  const [silentSince, setSilentSince] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setSilentSince(readAt), SILENCE_MS_MAX);
    return () => clearTimeout(timer);
  }, [readAt]);
  if (error) return <Status state="down" label="Not updating" />;
  if (!readAt || silentSince === readAt) {
    return <Status state="reconnecting" label="Waiting for an answer" />;
  }
  return <Status state="active" label="Live" />;
}
