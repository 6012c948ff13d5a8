import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';

export type MockService = Awaited<ReturnType<typeof startMockService>>;

/** One certificate for all of the mocks. Gives its path. */
export function makeCertificate(folder: string, addresses: string[]): string {
  const path = join(folder, 'mock.pem');
  const names = addresses.map((address) => `IP:${address}`).join(',');
  const words = `req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=${names}`;
  execFileSync('openssl', [...words.split(' '), '-out', path, '-keyout', `${path}.key`], {
    stdio: 'ignore',
  });
  return path;
}

/** Answers on port 443 with the reply whose key ends the path, and notes who claimed to ask. */
export async function startMockService(
  address: string,
  certificate: string,
  replies: Record<string, object | string>,
) {
  const authorizations: string[] = [];
  const tls = { cert: readFileSync(certificate), key: readFileSync(`${certificate}.key`) };
  const server = createServer(tls, (request, response) => {
    authorizations.push(request.headers.authorization ?? '');
    const [path = ''] = (request.url ?? '').split('?');
    const reply = Object.entries(replies).find(([end]) => path.endsWith(end))?.[1];
    response.writeHead(reply ? 200 : 404, { 'content-type': 'application/json' });
    response.end(typeof reply === 'string' ? reply : JSON.stringify(reply ?? {}));
  }).listen(443, address);
  await once(server, 'listening');
  return { authorizations, stop: () => server.close().closeAllConnections() };
}
