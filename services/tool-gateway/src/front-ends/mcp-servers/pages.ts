import { hash } from 'node:crypto';
import type { FastifyReply } from 'fastify';
import type { McpSignInParties } from '#contracts';

const STYLE = `
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  main { max-width: 30rem; margin: 12vh auto; padding: 0 1.5rem; overflow-wrap: anywhere }
  h1 { font-size: 1.4rem }
  dl { display: grid; grid-template-columns: auto 1fr; gap: .25rem 1.5rem }
  dd { margin: 0; font-weight: 600 }
  button { font: inherit; padding: .6rem 1.2rem; border: 0; border-radius: .4rem; color: #fff;
    background: #2457d6; cursor: pointer }`;

/** It has no form-action, which browsers would apply to the redirect to the issuer. */
const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${hash('sha256', STYLE, 'base64')}'`,
  "base-uri 'none'",
  "frame-ancestors 'none'",
];

export const PAGE_HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': POLICY.join('; '),
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

interface Page {
  title: string;
  html: string;
}

/** Characters that cannot be seen are spelled out, so that one user's id cannot pass for another's. */
const shown = (text: string): string =>
  text
    .replace(/\p{C}/gu, (unseen) => `\\u{${unseen.codePointAt(0)?.toString(16)}}`)
    .replace(/[&<>"']/g, (special) => `&#${special.charCodeAt(0)};`);

const listOf = ({ user_id, tenant, server, host }: McpSignInParties): string => `<dl>
<dt>User</dt><dd><bdi>${shown(user_id)}</bdi></dd>
<dt>Tenant</dt><dd>${shown(tenant)}</dd>
<dt>Server</dt><dd>${shown(server)} (${shown(host)})</dd>
</dl>`;

export const confirmationPage = (parties: McpSignInParties): Page => ({
  title: `Sign in to ${parties.server}`,
  html: `<p>The account that you sign in with will be bound to this Toolplane user, whose agents can
then act with it.</p>
${listOf(parties)}
<p>Go on only if you are this user. If someone else sent you the link, close this page.</p>
<form method="post"><button type="submit">Continue</button></form>`,
});

export const successPage = (parties: McpSignInParties): Page => ({
  title: `You are signed in to ${parties.server}`,
  html: `${listOf(parties)}<p>You can close this page, and tell your agent to go on.</p>`,
});

export const failurePage = (message: string): Page => ({
  title: 'You are not signed in',
  html: `<p>${shown(message)}</p>`,
});

export const sendPage = (reply: FastifyReply, { title, html }: Page): FastifyReply =>
  reply.type('text/html; charset=utf-8').send(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${shown(title)} - Toolplane</title><style>${STYLE}</style>
<main><h1>${shown(title)}</h1>
${html}</main></html>`);
