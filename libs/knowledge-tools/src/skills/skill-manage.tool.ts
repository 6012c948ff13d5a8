import { z } from 'zod';

import { Fault, ok, refuse } from '#contracts';
import { markCount, markRefused, replaceText, wholeText } from '#file-tools';
import { defineTool } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { readerOf } from '../search/search-tool.ts';
import {
  instructionsOf,
  packageSkill,
  SKILL_BYTES_MAX,
  SKILL_FILE,
  type SkillFile,
  skillPath,
} from './skill-package.ts';
import { savedOutput, visibility } from './skill-tool.ts';
import {
  ownerOf,
  type SavedSkill,
  skillFiles,
  type SkillOwner,
  type SkillStore,
} from './skill-store.ts';

const input = z.strictObject({
  action: z.enum(['create', 'patch', 'delete']),
  slug: z.string().optional().describe('For patch and delete.'),
  content: wholeText
    .optional()
    .describe('The whole SKILL.md, with name and description in its front matter.'),
  find: wholeText.optional().describe('For patch: text that occurs once in SKILL.md.'),
  replace: wholeText.optional().describe('For patch: what to put in its place.'),
  files: z
    .record(z.string(), wholeText)
    .optional()
    .describe('Further files to set: the text of each, named by its path.'),
  visibility,
});
type Args = z.output<typeof input>;

export const skillManageTool = defineTool({
  name: 'skill_manage',
  description: 'Create, patch or delete a skill of your own. Every change makes a new version.',
  capability: 'mutating',
  groups: ['skills'],
  requires: 'skill_evolve',
  input,
  async run(args, call, knowledge: Knowledge) {
    const owner = ownerOf(readerOf(call));
    const texts = [args.content, args.replace, ...Object.values(args.files ?? {})];
    const addsMark = markCount(texts.join('\n')) > markCount(args.find ?? '');
    if (addsMark && (await knowledge.shownRedactions.has(call))) throw markRefused('the skill');
    if (args.action === 'create') {
      return ok(await savedOutput(await create(knowledge.skills, owner, args), call, knowledge));
    }
    const { slug } = args;
    if (!slug) return refuse('invalid_arguments', `slug is required for ${args.action}.`);
    if (args.action === 'patch') {
      return ok(
        await savedOutput(await patch(knowledge.skills, owner, slug, args), call, knowledge),
      );
    }
    if (!(await knowledge.skills.remove(owner, slug))) throw notYours(slug);
    return ok({ forLlm: `Deleted the skill ${slug}.` });
  },
});

const notYours = (slug: string): Fault =>
  new Fault('tool_failed', `You own no skill ${slug}, and only its owner may change a skill.`);

function withTexts(files: SkillFile[], texts: Record<string, string> = {}): SkillFile[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  for (const [given, text] of Object.entries(texts)) {
    const path = skillPath(given);
    byPath.set(path, {
      path,
      content: Buffer.from(text),
      executable: byPath.get(path)?.executable ?? false,
    });
  }
  return [...byPath.values()];
}

async function create(skills: SkillStore, owner: SkillOwner, args: Args): Promise<SavedSkill> {
  if (!args.content) throw new Fault('invalid_arguments', 'content is required for create.');
  const skill = await packageSkill(withTexts([], { ...args.files, [SKILL_FILE]: args.content }));
  return skills.save(owner, skill.slug, () => ({ skill, visibility: args.visibility }));
}

function patch(
  skills: SkillStore,
  owner: SkillOwner,
  slug: string,
  args: Args,
): Promise<SavedSkill> {
  if (!args.find && !args.content && !args.files && !args.visibility) {
    throw new Fault(
      'invalid_arguments',
      'patch needs find and replace, content, files or visibility.',
    );
  }
  return skills.save(owner, slug, async (present, sql) => {
    if (!present) throw notYours(slug);
    let files = withTexts(await skillFiles(sql, present), args.files);
    if (args.content) files = withTexts(files, { [SKILL_FILE]: args.content });
    if (args.find)
      files = withTexts(files, { [SKILL_FILE]: await replaced(files, args.find, args.replace) });
    const skill = await packageSkill(files);
    if (skill.slug !== slug) {
      const advice = `Put "slug: ${slug}" in the front matter, or create a new skill.`;
      throw new Fault('tool_failed', `That would change the slug to ${skill.slug}. ${advice}`);
    }
    return { skill, visibility: args.visibility };
  });
}

async function replaced(files: SkillFile[], old_string: string, new_string = ''): Promise<string> {
  const content = files.find(({ path }) => path === SKILL_FILE)?.content ?? Buffer.alloc(0);
  const replacement = { old_string, new_string, replace_all: false };
  const result = await replaceText(await instructionsOf(content), replacement, SKILL_BYTES_MAX);
  if (result.ok) return result.value.text;
  const rule = `find must occur exactly once in ${SKILL_FILE}, and differ from replace`;
  throw new Fault('tool_failed', `Nothing was changed: ${rule}. use_skill shows the text.`);
}
