import { createHash } from 'node:crypto';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join, posix, sep } from 'node:path';

import { decodeFile } from '#charset';
import { type ListedVaultNote, messageOf, type SavedVaultNotes } from '#contracts';
import { DOCUMENT_BYTES_MAX } from '#knowledge-tools';

import { type Api, path as route } from '../support/api.ts';
import { readPages } from '../support/pages.ts';
import { inBatches } from './batches.ts';
import { ProgressBar } from './progress-bar.ts';
import { type ScopeOptions, scopeQuery } from './scope-options.ts';

const PAGE_SIZE = 500;

export interface VaultImportOptions extends ScopeOptions {
  prefix?: string;
  prune?: boolean;
}

interface Remark {
  path: string;
  message: string;
}

export interface VaultReport {
  created: number;
  updated: number;
  unchanged: number;
  removed: number;
  /** In the vault but not in the folder, and kept for want of `prune`. */
  missing: number;
  warnings: Remark[];
  failed: Remark[];
}

const vaultRoute = (api: Api): string => route`/v1/admin/tenants/${api.tenant}/vault`;

export const listVault = (api: Api, options: ScopeOptions): Promise<ListedVaultNote[]> =>
  readPages(api, vaultRoute(api), { ...scopeQuery(options), page_size: String(PAGE_SIZE) });

/** Sends the notes that differ from the vault's. One that cannot be read does not stop the rest. */
export async function importVault(
  api: Api,
  folder: string,
  options: VaultImportOptions,
): Promise<VaultReport> {
  const root = await realpath(folder).catch(() => '');
  if (!root || !(await stat(root)).isDirectory())
    throw new Error(`There is no folder at ${folder}.`);
  const files = await markdownFiles(root, '');
  if (files.length === 0) throw new Error(`${folder} holds no Markdown files.`);

  const prefix = posix.join(options.prefix ?? '.', '/').replace(/^\.?\/+/, '');
  const query = scopeQuery(options);
  const listed = (await listVault(api, options)).filter(({ path }) => path.startsWith(prefix));
  const unseen = new Map(listed.map(({ path, digest }) => [path, digest]));
  const report: VaultReport = {
    created: 0,
    updated: 0,
    unchanged: 0,
    removed: 0,
    missing: 0,
    warnings: [],
    failed: [],
  };
  const bar = new ProgressBar('Importing notes', files.length);

  async function* changedNotes(): AsyncGenerator<{ path: string; content: string }> {
    for (const file of files) {
      const path = (prefix + file).normalize();
      const digest = unseen.get(path);
      unseen.delete(path);
      const content = await readNote(root, file).catch((error: unknown) => {
        report.failed.push({ path: file, message: messageOf(error) });
      });
      if (content !== undefined && createHash('sha256').update(content).digest('hex') !== digest) {
        yield { path, content };
        continue;
      }
      if (content !== undefined) report.unchanged += 1;
      bar.advance(1);
    }
  }

  for await (const documents of inBatches(changedNotes())) {
    const saved = await api.request<SavedVaultNotes>('POST', vaultRoute(api), {
      query,
      body: { documents },
    });
    for (const { path, outcome, warning } of saved.documents) {
      report[outcome as 'created' | 'updated' | 'unchanged'] += 1;
      if (warning) report.warnings.push({ path, message: `${warning} It was imported as text.` });
    }
    bar.advance(documents.length);
  }
  if (!options.prune) return { ...report, missing: unseen.size };
  for await (const paths of inBatches(unseen.keys())) {
    await api.request('POST', `${vaultRoute(api)}/remove`, { query, body: { paths } });
  }
  return { ...report, removed: unseen.size };
}

/** Like Obsidian, this passes over hidden entries such as `.obsidian` and `.trash`. */
async function markdownFiles(root: string, folder: string): Promise<string[]> {
  let files: string[] = [];
  for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
    const path = posix.join(folder, entry.name);
    if (entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) files = files.concat(await markdownFiles(root, path));
    else if (/\.(md|markdown)$/i.test(entry.name)) files.push(path);
  }
  return files;
}

async function readNote(root: string, file: string): Promise<string> {
  const real = await realpath(join(root, file)).catch(() => '');
  if (!real.startsWith(root + sep))
    throw new Error('It is a link that leads outside the folder, or nowhere.');
  const stats = await stat(real);
  if (!stats.isFile()) throw new Error('It is not a regular file.');
  const tooLarge = new Error(`It is too large, over ${DOCUMENT_BYTES_MAX} bytes.`);
  if (stats.size > DOCUMENT_BYTES_MAX) throw tooLarge;
  const text = await decodeFile(await readFile(real));
  if (text === undefined) throw new Error('It is not a text file.');
  if (Buffer.byteLength(text) > DOCUMENT_BYTES_MAX) throw tooLarge;
  return text;
}
