import { z } from 'zod';

import type { JsonObject } from '#contracts';
import type { ToolContext, ToolOutput } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { readerOf } from '../search/search-tool.ts';
import { baseDirOf } from './skill-copies.ts';
import { SKILL_FILE } from './skill-package.ts';
import { ownerOf, type SavedSkill } from './skill-store.ts';
import type { Skill } from './skill.entity.ts';

export const visibility = z
  .enum(['private', 'public'])
  .optional()
  .describe('private (the default) is for you with this user; public, for every agent.');

/** Makes a skill's files readable in the caller's workspace, and says where they are. */
export async function offerSkill(
  skill: Skill,
  call: ToolContext,
  knowledge: Knowledge,
): Promise<JsonObject> {
  const { slug, name, description, version } = skill;
  const user = ownerOf(readerOf(call));
  await knowledge.skillCopies.sync(user, call.workspace.location.folder, slug);
  const baseDir = baseDirOf(slug);
  return {
    slug,
    name,
    description,
    version,
    visibility: skill.visibility,
    source: skill.owner_agent ? 'published' : 'imported',
    location: `${baseDir}/${SKILL_FILE}`,
    baseDir,
  };
}

export async function savedOutput(
  { skill, outcome }: SavedSkill,
  call: ToolContext,
  knowledge: Knowledge,
): Promise<ToolOutput> {
  const structured = { ...(await offerSkill(skill, call, knowledge)), outcome };
  const state = `version ${skill.version}, ${skill.visibility}`;
  const forLlm = `The skill ${skill.slug} is ${outcome} (${state}). Its files are in ${baseDirOf(skill.slug)}/.`;
  return { forLlm, structured };
}
