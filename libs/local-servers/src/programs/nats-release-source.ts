import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '#contracts';
import { runProgram } from '../process/run-program.ts';
import type { Fetch } from './debian-source.ts';
import { buildOnce } from './program-cache.ts';

const RELEASES_URL = 'https://github.com/nats-io/nats-server/releases/download';
const VERSION = 'v2.10.27';
const DOWNLOAD_TIMEOUT_MS = 120_000;
const DOWNLOAD_BYTES_MAX = 64 * 1024 * 1024;

async function download(url: string): Promise<Buffer> {
  const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
  const response = await fetch(url, { signal }).catch((error: Error) => {
    throw new Error(`cannot reach ${url}: ${messageOf(error.cause ?? error)}`);
  });
  if (!response.ok || !response.body) throw new Error(`${url} answered ${response.status}`);
  const chunks: Uint8Array[] = [];
  let sizeBytes = 0;
  for await (const chunk of response.body) {
    sizeBytes += chunk.length;
    if (sizeBytes > DOWNLOAD_BYTES_MAX) throw new Error(`${url} is too large`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function fetchNatsRelease({ cache, env, say }: Fetch): Promise<void> {
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const name = `nats-server-${VERSION}-${process.platform}-${architecture}`;
  const archiveName = `${name}.tar.gz`;
  const base = `${env.TOOLPLANE_NATS_RELEASES_URL || RELEASES_URL}/${VERSION}`;

  await buildOnce(path.join(cache, `nats-${VERSION}`), async (tree) => {
    say(`Downloading ${base}/${archiveName}`);
    const sums = (await download(`${base}/SHA256SUMS`)).toString().split('\n');
    const archive = await download(`${base}/${archiveName}`);
    const digest = createHash('sha256').update(archive).digest('hex');
    if (!sums.some((line) => line.startsWith(digest) && line.trim().endsWith(archiveName))) {
      throw new Error(`${archiveName} does not match its published checksum`);
    }
    await fs.writeFile(path.join(tree, archiveName), archive);
    const flags = ['--no-same-owner', '--strip-components=1'];
    await runProgram('tar', [...flags, '-xzf', archiveName, `${name}/nats-server`], { cwd: tree });
    await fs.rm(path.join(tree, archiveName));
  });
}
