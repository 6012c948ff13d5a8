import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '#contracts';

const manifestIn = (folder: string) =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

async function archiveOf(folder: string): Promise<Buffer> {
  const words = ['-c', '-I', 'gzip -1', '--exclude=node_modules', '--transform=s,^\\.,package,'];
  const options = { encoding: 'buffer', maxBuffer: Infinity } as const;
  return (await promisify(execFile)('tar', [...words, '-C', folder, '.'], options)).stdout;
}

/** Adds an installed package, and all that it needs, by name. */
function gather(name: string, from: string, folders: Map<string, string>): void {
  const folder = join(from, 'node_modules', name);
  if (folders.has(name)) return;
  if (!existsSync(folder))
    return from === PACKAGE_ROOT ? undefined : gather(name, dirname(from), folders);
  folders.set(name, folder);
  const { dependencies, optionalDependencies } = manifestIn(folder);
  for (const next of Object.keys({ ...dependencies, ...optionalDependencies }))
    gather(next, folder, folders);
}

/**
 * An npm registry on loopback. It has `adder`, which has a program and a set-up step, and those of
 * this project's own packages that are asked for. Paths with `.git/` go on to `gitUrl`.
 */
export async function startRegistry(installed: string[], gitUrl: string) {
  const adder = mkdtempSync(join(tmpdir(), 'package-'));
  const manifest = {
    name: 'adder',
    version: '1.0.0',
    bin: { add: 'add.js' },
    scripts: { postinstall: 'echo "exports.add = (a, b) => a + b" > index.js' },
  };
  writeFileSync(join(adder, 'package.json'), JSON.stringify(manifest));
  writeFileSync(
    join(adder, 'add.js'),
    '#!/usr/bin/env node\nconsole.log("sum", require("./").add(2, 3))',
  );
  const folders = new Map([['adder', adder]]);
  for (const name of installed) gather(name, PACKAGE_ROOT, folders);
  const archives = new Map<string, Buffer>();
  for (const [name, folder] of folders) archives.set(`${name}.tgz`, await archiveOf(folder));

  const server = createServer((request, response) => {
    if (request.url!.includes('.git/')) {
      const { method, headers } = request;
      const onward = forward(gitUrl + request.url, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      );
      return void request.pipe(onward);
    }
    const name = decodeURIComponent(request.url!.slice(1));
    const folder = folders.get(name);
    if (!folder)
      return void response.writeHead(archives.has(name) ? 200 : 404).end(archives.get(name));
    const own = { ...manifestIn(folder), dist: { tarball: `${url}/${name}.tgz` } };
    const packument = {
      name,
      'dist-tags': { latest: own.version },
      versions: { [own.version]: own },
    };
    response.setHeader('content-type', 'application/json').end(JSON.stringify(packument));
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  function stop() {
    server.close().closeAllConnections();
    rmSync(adder, { recursive: true });
  }
  return { url, stop };
}
