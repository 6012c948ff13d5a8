import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

import { Fault, isFault, messageOf, type SavedSkillUpload } from '#contracts';
import { packageSkill, readSkillFolder, SKILL_FILE, type SkillSource } from '#knowledge-tools';

import { type Api, type ClientOptions, path as route } from '../support/api.ts';
import { ProgressBar } from './progress-bar.ts';

const SEARCH_DEPTH_MAX = 6;
const PASSED_FOLDERS = new Set(['.git', 'node_modules']);

export interface SkillsImportOptions extends ClientOptions {
  visibility?: string;
  agent?: string[];
}

export interface SkillsReport {
  skills: SavedSkillUpload[];
  failed: { path: string; message: string }[];
}

const disk: SkillSource = {
  async stat(given) {
    const path = await realpath(given).catch(() => undefined);
    if (path === undefined) return undefined;
    const stats = await stat(path);
    const facts = { path, size: stats.size, executable: (stats.mode & 0o100) !== 0 };
    if (stats.isDirectory()) return { ...facts, kind: 'folder' };
    return { ...facts, kind: stats.isFile() ? 'file' : 'special' };
  },
  names: (folder) => readdir(folder),
  read: (path) => readFile(path),
};

/** Imports one skill's folder, or every skill under a folder. A bad one does not stop the rest. */
export async function importSkills(
  api: Api,
  given: string,
  options: SkillsImportOptions,
): Promise<SkillsReport> {
  const start = basename(given) === SKILL_FILE ? dirname(given) : given;
  const folders = await skillFolders(start, 0);
  if (folders.length === 0) throw new Error(`There is no ${SKILL_FILE} in or under ${given}.`);
  const report: SkillsReport = { skills: [], failed: [] };
  const folderBySlug = new Map<string, string>();
  const bar = new ProgressBar('Importing skills', folders.length);
  for (const path of folders) {
    try {
      const { slug, files } = await packageSkill(await readSkillFolder(disk, path));
      const first = folderBySlug.get(slug);
      if (first) throw new Fault('conflict', `Its slug ${slug} is also that of ${first}.`);
      folderBySlug.set(slug, path);
      const body = {
        files: files.map(({ content, ...file }) => ({
          ...file,
          content_base64: content.toString('base64'),
        })),
        visibility: options.visibility,
        grants: options.agent,
      };
      report.skills.push(
        await api.request('POST', route`/v1/admin/tenants/${api.tenant}/skills`, { body }),
      );
    } catch (error) {
      if (!isFault(error, 'tool_failed', 'conflict', 'too_large')) throw error;
      report.failed.push({ path, message: messageOf(error) });
    }
    bar.advance(1);
  }
  return report;
}

/** Installers often link a skill's folder into place, so such links are followed. */
async function skillFolders(folder: string, depth: number): Promise<string[]> {
  if ((await disk.stat(folder))?.kind !== 'folder') return [];
  const names = (await readdir(folder)).filter((name) => !PASSED_FOLDERS.has(name)).sort();
  if (names.includes(SKILL_FILE)) return [folder];
  if (depth === SEARCH_DEPTH_MAX) return [];
  const found = new Map<string, string>();
  for (const name of names) {
    for (const path of await skillFolders(join(folder, name), depth + 1))
      found.set(await realpath(path), path);
  }
  return [...found.values()];
}
