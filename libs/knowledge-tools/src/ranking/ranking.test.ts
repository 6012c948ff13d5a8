import { expect, it } from '@jest/globals';

import { chunkText } from '../text/chunker.ts';
import { dayOfDocument } from '../text/dates.ts';
import { rankByKeywords } from './bm25.ts';
import { type Candidate, fuse } from './fusion.ts';
import { parseQuery } from './query.ts';
import { packTerms } from './term-counts.ts';
import { TextIndex } from './text-index.ts';

async function indexOf(files: Record<string, string>) {
  const index = new TextIndex();
  const candidates: Candidate[] = [];
  for (const [documentId, [path, content]] of Object.entries(files).entries()) {
    const chunks = (await chunkText(content, { max_chunk_len: 1000, chunk_overlap: 200 })).map(
      ({ text, overlapLength }) => ({
        id: candidates.push({ id: candidates.length, documentId, text }) - 1,
        terms: packTerms(text.slice(0, overlapLength), text.slice(overlapLength)),
      }),
    );
    await index.put({ id: documentId, kind: 'memory', day: dayOfDocument(path, content) }, chunks);
  }
  return { index, candidates };
}

const limits = { documentsMax: 10, chunksMax: 10 };

async function rank(files: Record<string, string>, text: string) {
  const { index, candidates } = await indexOf(files);
  const query = parseQuery(text);
  const keywords = await rankByKeywords([index], query, limits);
  const hits = fuse(candidates, query, keywords, { text_weight: 0.3, vector_weight: 0.7 });
  return [...new Set(hits.map(({ documentId }) => Object.keys(files)[documentId]))];
}

it('computes BM25, over several indexes as over one', async () => {
  const parts = [await indexOf({ a: 'fox fox hen' }), await indexOf({ b: 'hen', c: 'owl owl' })];
  const { matches } = await rankByKeywords(
    parts.map(({ index }) => index),
    parseQuery('fox'),
    limits,
  );
  const expected = (Math.log(1 + 2.5 / 1.5) * 2 * 2.2) / (2 + 1.2 * (0.25 + 0.75 * (3 / 2)));
  expect(matches.map(({ documentScore }) => documentScore)).toEqual([expect.closeTo(expected, 5)]);
});

it('does not count an overlap twice, or a replaced document at all', async () => {
  const lines = Array.from({ length: 60 }, (_, index) =>
    (index === 32 ? 'fox' : 'hen').padEnd(29, ' .'),
  );
  const { index, candidates } = await indexOf({ a: lines.join('\n') });
  const score = async () =>
    (await rankByKeywords([index], parseQuery('fox'), limits)).matches[0]?.documentScore;
  expect(candidates.filter(({ text }) => text.includes('fox'))).toHaveLength(2);
  expect(await score()).toBeCloseTo(Math.log(1 + 0.5 / 1.5), 5);
  await index.put({ id: 0, kind: 'memory' }, [{ id: 9, terms: packTerms('', 'hen') }]);
  expect(await score()).toBeUndefined();
});

it.each([
  ['She is painting sunsets.', 'painted sunset'],
  ['I bought two bowls.', 'What did she buy?'],
  ['My allergy is worse.', 'allergic'],
  ['Un café à Zürich, près de l’école.', 'cafe ZURICH'],
  ['Un cafe pres de l’école.', 'ECOLE'],
  ['Die Straße', 'strasse'],
  ['我们明天在北京开会。', '北京'],
  ['我的猫很可爱', '猫'],
  ['来週は東京でデータベースの会議があります。', 'ﾃﾞｰﾀﾍﾞｰｽ'],
  ['用Postgres数据库', 'postgres'],
  ['서울에서 회의를 했다', '서울'],
  ['Встреча в Москве', 'МОСКВЕ'],
  ['We moved to C++.', 'c++'],
  ['To be or not to be', 'to be or not'],
])('finds %j by %j', async (text, query) => {
  expect(await rank({ other: 'Plan C: 上海天气 nice weather', wanted: text }, query)).toEqual([
    'wanted',
  ]);
});

it('ranks partial matches below full ones, and ignores stop words', async () => {
  const files = { none: 'what is the', one: 'red door', both: 'red kite' };
  expect(await rank(files, 'what is the red kite')).toEqual(['both', 'one']);
});

it('prefers words that stand together', async () => {
  const filler = 'word '.repeat(60);
  const files = { apart: `support ${filler} group`, together: `${filler} support group` };
  expect(await rank(files, 'support group')).toEqual(['together', 'apart']);
});

it.each([
  ['What did Ada cook on 8 May, 2023?', '2023-05-08'],
  ['What did Ada cook on July 1st 2023?', '2023-07-03'],
  ['What did Ada cook in July?', '2023-07-03'],
  ['What did Ada cook in 2022?', 'undated'],
  ['2023-10-20', '2023-10-20'],
])('answers %j with the day %s', async (question, expected) => {
  const text = 'Ada: I cooked today.';
  const days = { '2023-10-20': text, '2023-07-03': text, '2023-05-08': text };
  const files = { ...days, undated: `1:56 pm on 3 March, 2022\n${text}` };
  expect((await rank(files, question))[0]).toBe(expected);
});
