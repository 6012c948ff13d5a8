import { chmod, mkdir, readdir, stat, symlink, unlink } from 'node:fs/promises';

import { volumeAt } from './disk.ts';
import { explain, ignoring } from './faults.ts';
import type { FolderEntry } from './folder-page.ts';
import { below, SKILLS_FOLDER, TEAM_FOLDER } from './path.ts';
import type { Roots } from './walk.ts';

const OWNER_MAY_ALL = 0o700;
const NO_LINK = ignoring('ENOENT', 'EINVAL');

export async function makeRoots({ root, teamRoot }: Roots): Promise<void> {
  await mkdir(root, { recursive: true });
  if (teamRoot) await mkdir(teamRoot, { recursive: true });
}

/** After `chmod -R 644 .` no command could start, not even the one that would mend it. */
export function linkRoots(roots: Roots, volume: string): Promise<void> {
  return makeLinks(roots, volume)
    .catch(async (error: unknown) => {
      ignoring('EACCES')(error);
      await chmod(roots.root, (await stat(roots.root)).mode | OWNER_MAY_ALL);
      await makeLinks(roots, volume);
    })
    .catch((error: unknown) => {
      throw explain(error, 'the workspace');
    });
}

async function makeLinks(roots: Roots, volume: string): Promise<void> {
  const { root, teamRoot, skillsRoot } = roots;
  const { disk } = volumeAt(volume);
  for (const folder of [root, teamRoot, skillsRoot]) if (folder) await disk.makeFolders(folder);
  await link(`${root}/${TEAM_FOLDER}`, teamRoot, volume);
  const hasSkills = (await disk.names(skillsRoot)).length > 0;
  await link(`${root}/${SKILLS_FOLDER}`, hasSkills ? skillsRoot : undefined, volume);
}

/** Also removes a link that an earlier team left. An agent's own entry of that name stays. */
async function link(path: string, target: string | undefined, volume: string): Promise<void> {
  const { disk } = volumeAt(volume);
  const current = (await disk.find(path)) && (await disk.target(path).catch(NO_LINK));
  if (current === target) return;
  const isOurs = current !== undefined && below(volume, current);
  if (isOurs) await unlink(path).catch(ignoring('ENOENT'));
  if (target) await symlink(target, path).catch(ignoring('EEXIST'));
}

/** The other roots, as entries of a listing. */
export async function rootsSeenIn(roots: Roots, folder: string): Promise<FolderEntry[]> {
  if (folder !== '.') return [];
  const skills = await readdir(roots.skillsRoot).catch(ignoring('ENOENT'));
  const names = [roots.teamRoot && TEAM_FOLDER, skills?.length && SKILLS_FOLDER];
  return names.flatMap((name) => (name ? [{ name, kind: 'folder', size: 0 }] : []));
}
