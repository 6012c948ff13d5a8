import { posix } from 'node:path';

import { z } from 'zod';

import { isFault, ok } from '#contracts';
import { requireAccess } from '#file-tools';
import { defineTool } from '#tool-kit';
import type { Workspace } from '#workspace';

import type { Knowledge } from '../knowledge.ts';
import { readerOf } from '../search/search-tool.ts';
import { readSkillFolder, type SkillSource } from './skill-folder.ts';
import { badSkill, packageSkill, SKILL_FILE, SKILL_FILES_MAX } from './skill-package.ts';
import { savedOutput, visibility } from './skill-tool.ts';
import { ownerOf } from './skill-store.ts';

export const publishSkillTool = defineTool({
  name: 'publish_skill',
  description:
    'Publish a workspace folder as a skill, or as a new version of yours. It needs a SKILL.md ' +
    'whose front matter has a name and a description.',
  capability: 'mutating',
  groups: ['skills'],
  paths: ['path'],
  input: z.strictObject({ path: z.string().min(1).describe("The skill's folder."), visibility }),
  async run({ path, visibility }, call, knowledge: Knowledge) {
    requireAccess(call, 'read');
    const relative = call.workspace.relative(path);
    const folder = posix.basename(relative) === SKILL_FILE ? posix.dirname(relative) : relative;
    const skill = await packageSkill(await readSkillFolder(sourceOf(call.workspace), folder));
    const owner = ownerOf(readerOf(call));
    const saved = await knowledge.skills.save(owner, skill.slug, () => ({ skill, visibility }));
    return ok(await savedOutput(saved, call, knowledge));
  },
});

const sourceOf = (workspace: Workspace): SkillSource => ({
  stat: (path) =>
    workspace.stat(path).catch((error: unknown) => {
      throw isFault(error)
        ? badSkill(`every link must stay in its folder. ${error.message}`)
        : error;
    }),
  async names(folder) {
    const page = await workspace.list(folder, { offset: 0, limit: 2 * SKILL_FILES_MAX });
    return page?.entries.map(({ name }) => name) ?? [];
  },
  read: (path, bytesMax) => workspace.readBytes(path, bytesMax),
});
