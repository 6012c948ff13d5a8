import { request } from './client.ts';
import { currentKey, endSession, signIn } from './session.ts';

const PENDING = 'toolplane.sign-in';
const SIGN_IN_KEY = /^tps_/;

/** Kept by the tab that began, so that no link can sign it in as someone else. */
interface Pending {
  ticket: string;
  view: string;
}

const fail = (error: unknown): void => endSession({ problem: (error as Error).message });

export const listIssuers = (): Promise<string[]> =>
  request<{ issuers: string[] }>('', 'GET /auth/issuers').then(({ issuers }) => issuers);

export function goToIssuer(issuer: string): void {
  request<{ url: string; ticket: string }>('', 'POST /auth/begin', { body: { issuer } })
    .then(({ url, ticket }) => {
      const pending: Pending = { ticket, view: location.pathname + location.search };
      sessionStorage.setItem(PENDING, JSON.stringify(pending));
      return location.assign(url);
    })
    .catch(fail);
}

/** If the issuer has just sent the person back, signs them in at the view that they came for. */
export async function takeIssuersAnswer(): Promise<void> {
  const answer = new URLSearchParams(location.hash.slice(1)).get('answer');
  if (!answer) return;
  const pending = JSON.parse(sessionStorage.getItem(PENDING) ?? 'null') as Pending | null;
  sessionStorage.removeItem(PENDING);
  history.replaceState(null, '', pending?.view ?? location.pathname);
  if (!pending) return fail(new Error('That sign-in began in another tab. Sign in again here.'));
  const body = { ticket: pending.ticket, answer };
  await request<{ key: string }>('', 'POST /auth/finish', { body }).then(
    ({ key }) => signIn(key),
    fail,
  );
}

/** A person's sign-in is ended at the gateway. A pasted key is only forgotten. */
export function signOut(): void {
  if (!SIGN_IN_KEY.test(currentKey())) return endSession({});
  request<{ issuer_url?: string }>('', 'POST /auth/sign-out').then(
    ({ issuer_url }) => endSession({ issuerUrl: issuer_url }),
    fail,
  );
}
