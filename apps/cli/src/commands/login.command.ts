import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { messageOf, type SignedIn, type SignInIssuers } from '#contracts';
import { Api } from '../support/api.ts';
import { DATA_FOLDER, readConnection } from '../support/connection-file.ts';
import { print } from '../support/output.ts';
import { forgetLogin, readLogin, saveLogin } from '../support/saved-login.ts';

const WAIT_MS_MAX = 10 * 60_000;

interface LoginOptions {
  issuer?: string;
  browser: boolean;
}

/** The issuer's answer, and the browser that waits to hear how it went. */
interface Arrival {
  answer: string;
  browser?: ServerResponse;
}

export function registerLogin(program: Command): void {
  program
    .command('login [url]')
    .description("sign in with your company's account, for the commands that follow")
    .option('--issuer <url>', 'where to sign in, if there is a choice')
    .option('--no-browser', 'only print the address to open')
    .action(login);
  program.command('logout').description('end that sign-in').action(logout);
}

async function login(given: string | undefined, options: LoginOptions): Promise<void> {
  const before = await readLogin();
  const api = Api.at(await addressOf(given || process.env.TOOLPLANE_URL || before?.url));
  const issuer = options.issuer ?? (await onlyIssuer(api));
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const { port } = server.address() as AddressInfo;
    const { url, ticket } = await api.request<{ url: string; ticket: string }>(
      'POST',
      '/auth/begin',
      {
        body: { issuer, port },
      },
    );
    const link = new URL(url);
    const arrival = awaitAnswer(server, link.searchParams.get('state'));
    console.error(`Sign in at:\n\n  ${link.href}\n`);
    console.error('If your browser is on another machine, paste the address where it ends up.');
    if (options.browser) openBrowser(link);
    const { name, kind, tenant, expires_at } = await finish(api, ticket, await arrival);
    print(`Signed in as ${name} (${kind}${tenant && ` of ${tenant}`}) until ${expires_at}.`);
  } finally {
    server.close().closeAllConnections();
  }
  // An earlier sign-in that cannot be ended now runs out by itself, and nobody holds its key.
  if (before) await signOut(before).catch(() => undefined);
}

async function addressOf(given: string | undefined): Promise<string> {
  const local = given ? undefined : await readConnection(DATA_FOLDER).catch(() => undefined);
  const url = given ?? local?.http_url;
  if (url && /^https?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new Error('Say where Toolplane is, as in: toolplane login https://toolplane.example.com');
}

async function onlyIssuer(api: Api): Promise<string> {
  const { issuers } = await api.request<SignInIssuers>('GET', '/auth/issuers');
  const [only, ...others] = issuers;
  if (!only) throw new Error(`Nobody can sign in at ${api.url}: no issuer has a client_id.`);
  if (others.length > 0) throw new Error(`Choose with --issuer: ${issuers.join(', ')}.`);
  return only;
}

function awaitAnswer(server: Server, state: string | null): Promise<Arrival> {
  const lines = createInterface({ input: process.stdin, terminal: false });
  return new Promise<Arrival>((resolve, reject) => {
    const take = (address: string, browser?: ServerResponse): boolean => {
      const answer = address.trim().replace(/^[^?]*/, '');
      const isOurs = new URLSearchParams(answer).get('state') === state;
      if (isOurs) resolve({ answer, browser });
      return isOurs;
    };
    server.on('request', ({ url = '' }, response) => {
      if (!take(url, response)) response.writeHead(404).end();
    });
    lines.on('line', (line) => {
      if (!take(line)) console.error('That is not the address of this sign-in.');
    });
    setTimeout(() => reject(new Error('Nobody signed in within 10 minutes.')), WAIT_MS_MAX).unref();
  }).finally(() => {
    lines.close();
    process.stdin.destroy();
  });
}

async function finish(api: Api, ticket: string, { answer, browser }: Arrival): Promise<SignedIn> {
  let news = 'You are signed in to Toolplane. You can close this tab.';
  try {
    const signedIn = await api.request<SignedIn>('POST', '/auth/finish', {
      body: { ticket, answer },
    });
    await saveLogin({ ...signedIn, url: api.url });
    return signedIn;
  } catch (error) {
    news = messageOf(error);
    throw error;
  } finally {
    if (browser && !browser.destroyed) {
      browser.writeHead(200, { 'content-type': 'text/plain; charset=utf-8' }).end(news);
      await once(browser, 'close');
    }
  }
}

/** The address has been printed, so a machine with no browser needs no message. */
function openBrowser({ protocol, href }: URL): void {
  if (!/^https?:$/.test(protocol)) return;
  const opener = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  spawn(opener, [href], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}

const signOut = ({ url, key }: { url: string; key: string }): Promise<{ issuer_url?: string }> =>
  Api.at(url, key).request('POST', '/auth/sign-out');

async function logout(): Promise<void> {
  const saved = await readLogin();
  if (!saved) return print('You are not signed in.');
  await forgetLogin();
  const { issuer_url } = await signOut(saved).catch((error: unknown) => {
    const state = `The key is gone from this machine, but stays valid until ${saved.expires_at}.`;
    throw new Error(`${messageOf(error)}\n${state}`);
  });
  print(`Signed ${saved.name} out of ${saved.url}.`);
  if (issuer_url) print(`To end your browser's session at the issuer too, open ${issuer_url}`);
}
