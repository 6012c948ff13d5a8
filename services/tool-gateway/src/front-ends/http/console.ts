import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { Fault, PACKAGE_ROOT } from '#contracts';

const FOLDER = path.join(PACKAGE_ROOT, 'dist/apps/console');
const VIEWS = ['/', '/console', '/console/*'];
const ASSET_NAME = /^[\w-]+\.\w+$/;

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/** Serves the built console: one page at every view's address, and files named by their content. */
export function serveConsole(http: FastifyInstance): void {
  for (const view of VIEWS) {
    http.get(view, async (_request, reply) => {
      if (await send(reply, 'index.html', 'no-cache')) return reply;
      throw new Fault('unavailable', 'The console has not been built. Run npm run build.');
    });
  }
  http.get<{ Params: { name: string } }>('/assets/:name', async ({ params: { name } }, reply) => {
    const forEver = 'public, max-age=31536000, immutable';
    if (ASSET_NAME.test(name) && (await send(reply, `assets/${name}`, forEver))) return reply;
    throw new Fault('not_found', 'The console has no such file. Reload the page.');
  });
}

async function send(reply: FastifyReply, file: string, caching: string): Promise<boolean> {
  const type = TYPES[path.extname(file)];
  const content = await readFile(path.join(FOLDER, file)).catch(() => undefined);
  if (!type || !content) return false;
  void reply
    .headers({ ...HEADERS, 'cache-control': caching })
    .type(type)
    .send(content);
  return true;
}
