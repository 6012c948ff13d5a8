import { z } from 'zod';

import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { readerOf } from '../search/search-tool.ts';
import { baseDirOf } from './skill-copies.ts';
import { instructionsOf, SKILL_FILE, slugOf } from './skill-package.ts';
import { offerSkill } from './skill-tool.ts';
import { ownerOf, skillFiles, visibleSkills } from './skill-store.ts';

export const useSkillTool = defineTool({
  name: 'use_skill',
  description: 'Start a skill: gives its instructions, and makes its files and scripts readable.',
  capability: 'read-only',
  groups: ['skills'],
  aliases: ['Skill'],
  input: z.strictObject({
    name: z.string().min(1).describe("The skill's slug or name."),
    params: z.record(z.string(), z.unknown()).optional().describe('Recorded with the call.'),
  }),
  async run({ name }, call, knowledge: Knowledge) {
    const skills = await visibleSkills(knowledge.sql, ownerOf(readerOf(call)));
    const skill =
      skills.find(({ slug }) => slug === slugOf(name)) ?? skills.find((one) => one.name === name);
    const [file] = skill ? await skillFiles(knowledge.sql, skill, SKILL_FILE) : [];
    if (!skill || !file)
      return refuse('tool_failed', `You have no skill ${name}. Try skill_search.`);

    const structured = await offerSkill(skill, call, knowledge);
    const baseDir = baseDirOf(skill.slug);
    const opening = `[Skill ${skill.slug}, version ${skill.version}. Its files are in ${baseDir}/, to read and run.]`;
    const instructions = (await instructionsOf(file.content)).replaceAll('{baseDir}', baseDir);
    return ok({ forLlm: `${opening}\n\n${instructions}`, structured });
  },
});
