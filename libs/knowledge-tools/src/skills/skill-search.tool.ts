import { z } from 'zod';

import { Pacer } from '#concurrency';
import { type JsonObject, ok } from '#contracts';
import { defineTool } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { rankByKeywords } from '../ranking/bm25.ts';
import { parseQuery } from '../ranking/query.ts';
import { packTerms } from '../ranking/term-counts.ts';
import { TextIndex } from '../ranking/text-index.ts';
import { jsonOutput, readerOf } from '../search/search-tool.ts';
import { offerSkill } from './skill-tool.ts';
import { ownerOf, visibleSkills } from './skill-store.ts';

const RESULTS_MAX = 20;

export const skillSearchTool = defineTool({
  name: 'skill_search',
  description:
    'Find skills, which are instructions and scripts for a task. Start one with use_skill.',
  capability: 'read-only',
  groups: ['knowledge', 'skills'],
  input: z.strictObject({
    query: z.string().min(1).describe('What you want to do.'),
    max_results: z.int().min(1).default(5).describe(`Up to ${RESULTS_MAX}.`),
  }),
  async run({ query, max_results }, call, knowledge: Knowledge) {
    const skills = await visibleSkills(knowledge.sql, ownerOf(readerOf(call)));
    const index = new TextIndex();
    const pacer = new Pacer();
    for (const [id, { slug, name, description }] of skills.entries()) {
      const terms = packTerms('', `${slug} ${name} ${description}`);
      await index.put({ id, kind: 'skill' }, [{ id, terms }], pacer);
    }
    const documentsMax = Math.min(max_results, RESULTS_MAX);
    const { matches } = await rankByKeywords([index], parseQuery(query), {
      documentsMax,
      chunksMax: 1,
    });
    const results: JsonObject[] = [];
    for (const { documentId, documentScore } of matches) {
      const skill = skills[documentId];
      const score = Number(documentScore.toPrecision(3));
      if (skill) results.push({ ...(await offerSkill(skill, call, knowledge)), score });
    }
    return ok(jsonOutput({ results, count: results.length }));
  },
});
