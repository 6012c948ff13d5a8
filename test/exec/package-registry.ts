import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

function archiveOf(files: Record<string, string>): Buffer {
  const folder = mkdtempSync(join(tmpdir(), 'package-'));
  mkdirSync(join(folder, 'package'));
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(folder, 'package', name), text);
  const archive = execFileSync('tar', ['-cz', '-C', folder, 'package']);
  rmSync(folder, { recursive: true });
  return archive;
}

/** An npm registry on loopback with one package, `adder`, which has a program and a set-up step. */
export async function startRegistry() {
  const manifest = {
    name: 'adder',
    version: '1.0.0',
    bin: { add: 'add.js' },
    scripts: { postinstall: 'echo "exports.add = (a, b) => a + b" > index.js' },
  };
  const archive = archiveOf({
    'package.json': JSON.stringify(manifest),
    'add.js': '#!/usr/bin/env node\nconsole.log("sum", require("./").add(2, 3))',
  });
  const server = createServer((request, response) => {
    if (request.url === '/adder.tgz') return void response.end(archive);
    const integrity = `sha512-${createHash('sha512').update(archive).digest('base64')}`;
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${url}/adder.tgz`, integrity } } };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ name: 'adder', 'dist-tags': { latest: '1.0.0' }, versions }));
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, stop: () => server.close().closeAllConnections() };
}
