import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];

export type GitServer = Awaited<ReturnType<typeof startGitServer>>;

async function runBackend(root: string, request: IncomingMessage, response: ServerResponse) {
  const url = new URL(request.url!, 'http://server');
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'test',
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  request.pipe(backend.stdin).on('error', () => undefined);
  const reply = await buffer(backend.stdout);
  const bodyAt = reply.indexOf('\r\n\r\n');
  for (const line of reply.subarray(0, bodyAt).toString().split('\r\n')) {
    const [name, value] = line.split(': ') as [string, string];
    if (name === 'Status') response.statusCode = parseInt(value);
    else response.setHeader(name, value);
  }
  response.end(reply.subarray(bodyAt + 4));
}

/** Real git over HTTP on loopback. Given a token, it lets in nobody without it. */
export async function startGitServer(token?: string) {
  const root = mkdtempSync(join(tmpdir(), 'git-server-'));
  const expected = token && `Basic ${btoa(`x-access-token:${token}`)}`;
  const server = createServer((request, response) => {
    handle.authorizations.push(request.headers.authorization);
    handle.onRequest?.(request);
    if (handle.redirectTo)
      response.writeHead(302, { location: handle.redirectTo + request.url }).end();
    else if (expected && request.headers.authorization !== expected) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    } else void runBackend(root, request, response);
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const git = (cwd: string, ...words: string[]) =>
    execFileSync('git', [...IDENTITY, ...words], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

  const handle = {
    root,
    host,
    url: `http://${host}`,
    authorizations: [] as (string | undefined)[],
    onRequest: undefined as ((request: IncomingMessage) => void) | undefined,
    redirectTo: undefined as string | undefined,
    /** Runs git in the repository `<name>.git`. */
    git: (name: string, ...words: string[]) => git(join(root, `${name}.git`), ...words),
    /** Adds a commit to the main branch of `<name>.git`, which is made if need be. */
    commit(name: string, files: Record<string, string | Buffer>) {
      const tree = mkdtempSync(join(root, 'tree-'));
      git(root, 'init', '--bare', '--initial-branch=main', `${name}.git`);
      git(root, 'clone', `${name}.git`, tree);
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(tree, path)), { recursive: true });
        writeFileSync(join(tree, path), content);
      }
      git(tree, 'add', '--', ...Object.keys(files));
      git(tree, 'commit', '-m', `Change ${Object.keys(files).join(', ')}`);
      git(tree, 'push', 'origin', 'HEAD:main');
    },
    stop() {
      server.close().closeAllConnections();
      rmSync(root, { recursive: true, force: true });
    },
  };
  return handle;
}
