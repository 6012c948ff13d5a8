import { useSyncExternalStore } from 'react';

const STORED = 'toolplane.key';

interface Session {
  key: string;
  /** Why the last session ended, if it was not by choice. */
  problem?: string;
  /** Where someone who has just signed out can do so at their issuer too. */
  issuerUrl?: string;
}

type TabMessage = { type: 'wanted' | 'ended' } | { type: 'offered'; key: string };

const listeners = new Set<() => void>();
/** The key lives only as long as a tab, so a new tab asks the open ones for it. */
const tabs = new BroadcastChannel('toolplane.session');
let session: Session = { key: sessionStorage.getItem(STORED) ?? '' };

const tell = (message: TabMessage): void => tabs.postMessage(message);

function change(next: Session): void {
  session = next;
  if (next.key) sessionStorage.setItem(STORED, next.key);
  else sessionStorage.removeItem(STORED);
  for (const listener of listeners) listener();
}

function takeKeyFromLink(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!key) return;
  history.replaceState(null, '', location.pathname + location.search);
  signIn(key);
}

export function startSession(): void {
  takeKeyFromLink();
  addEventListener('hashchange', takeKeyFromLink);
  tabs.addEventListener('message', ({ data }: MessageEvent<TabMessage>) => {
    if (data.type === 'wanted' && session.key) tell({ type: 'offered', key: session.key });
    if (data.type === 'offered' && !session.key) change({ key: data.key });
    if (data.type === 'ended') change({ key: '' });
  });
  if (!session.key) tell({ type: 'wanted' });
}

export function signIn(key: string): void {
  if (/^[!-~]+$/.test(key)) change({ key });
  else change({ key: '', problem: 'That is not a key: keys are plain letters and digits.' });
}

export function endSession(news: Omit<Session, 'key'>): void {
  change({ ...news, key: '' });
  tell({ type: 'ended' });
}

export const currentKey = (): string => session.key;

/** A late answer about an earlier key must not end the session of a newer one. */
export function dropKey(key: string, problem: string): void {
  if (key === session.key) change({ key: '', problem });
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useSession = (): Session => useSyncExternalStore(subscribe, () => session);
