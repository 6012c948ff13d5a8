import { randomUUID } from 'node:crypto';
import { access, mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

import type { Database } from '#event-store';
import { removeTree, SKILLS_FOLDER, Workspace } from '#workspace';

import type { WriteQueue } from '../store/write-queue.ts';
import { SKILL_FILE, type SkillFile } from './skill-package.ts';
import { lockSlug, skillFiles, type SkillOwner, visibleSkills } from './skill-store.ts';
import { SkillCopyRow } from './skill.entity.ts';

export const baseDirOf = (slug: string): string => `${SKILLS_FOLDER}/${slug}`;

/**
 * Puts skills where an agent and its commands can read them. A copy is made when a skill is first
 * found or used, follows new versions, and goes when the agent may no longer use the skill.
 */
export class SkillCopies {
  constructor(
    private readonly database: Database,
    private readonly queue: WriteQueue,
    private readonly volumeRoot: string,
  ) {}

  /** Makes one user's copy agree with the database. `folder` is their workspace's. */
  async sync(user: SkillOwner, folder: string, slug: string): Promise<void> {
    // Using a skill is reading, so only the disk's own bounds hold here, and no quota.
    const { skillsRoot, quota } = new Workspace(this.volumeRoot, { folder, team_folder: '' });
    const target = `${skillsRoot}/${slug}`;
    await this.queue.transact(user.tenant, [slug], async (tx) => {
      await lockSlug(tx, user.tenant, slug);
      const [skill] = await visibleSkills(tx, user, slug);
      const copies = tx.repository(SkillCopyRow);
      const copy = await copies.findOneBy({ folder, slug });
      if (!skill) {
        if (copy) await removeTree(target);
        await copies.delete({ folder, slug });
        return;
      }
      if (copy?.digest === skill.digest && (await exists(`${target}/${SKILL_FILE}`))) return;
      const files = await skillFiles(tx, skill);
      const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
      await mkdir(skillsRoot, { recursive: true });
      await quota.spender(skillsRoot)(bytes, () =>
        replaceFolder(target, `${skillsRoot}.${randomUUID()}`, files),
      );
      const { digest } = skill;
      if (copy) await copies.update({ folder, slug }, { digest });
      else await copies.insert({ ...user, folder, slug, digest });
    });
  }

  async syncAll(tenant: string, slug: string): Promise<void> {
    const copies = await this.database.repository(SkillCopyRow).findBy({ tenant, slug });
    for (const copy of copies) await this.sync(copy, copy.folder, slug);
  }
}

const exists = (path: string): Promise<boolean> =>
  access(path).then(
    () => true,
    () => false,
  );

async function replaceFolder(target: string, staging: string, files: SkillFile[]): Promise<void> {
  try {
    for (const { path, content, executable } of files) {
      const mode = executable || content.toString('latin1', 0, 2) === '#!' ? 0o555 : 0o444;
      await mkdir(dirname(`${staging}/new/${path}`), { recursive: true });
      await writeFile(`${staging}/new/${path}`, content, { mode });
    }
    await mkdir(dirname(target), { recursive: true });
    if (await exists(target)) await rename(target, `${staging}/old`);
    await rename(`${staging}/new`, target);
  } finally {
    await removeTree(staging);
  }
}
