import { expect, it } from '@jest/globals';

import { Fault } from '#contracts';

import type { Embed } from '../index.ts';
import type { KnowledgeHost } from './knowledge-host.ts';

const TOPICS = [/dog|puppy|canine/i, /car|vehicle|sedan/i, /bread|bakery|loaf/i];

/** Knows three topics. The second model puts them on other axes, so mixing the two would show. */
function provider() {
  const state = { texts: [] as string[], isDown: false };
  const embed: Embed = async ({ model, texts }) => {
    if (state.isDown || texts.some((text) => text.includes('poison'))) {
      throw new Fault('unavailable', 'The provider answered 500.');
    }
    state.texts.push(...texts);
    const topics = model.embedding_model === 'second' ? TOPICS.toReversed() : TOPICS;
    return texts.map((text) => {
      const axes = topics.map((topic) => (topic.test(text) ? 3 : 0));
      return Float32Array.of(...axes, axes.includes(3) ? 0 : 1, (text.length % 97) / 400);
    });
  };
  return { state, embed };
}

const paths = (found: any) => found.results.map(({ path }: any) => path);

/** What must hold with pgvector and without it. */
export function itEmbeds(hostOf: () => KnowledgeHost) {
  async function begin() {
    const { state, embed } = provider();
    const tenant = hostOf().tenant(undefined, embed);
    const agent = tenant.as();
    await agent.write('memory/pet.md', 'We adopted a puppy.');
    await agent.write('memory/garage.md', 'The sedan needs new tyres.');
    await agent.write('memory/food.md', 'A loaf is in the oven.');
    await hostOf().embedded(tenant.name);
    const search = (query: string, who = agent) => who.search('memory_search', { query });
    return { state, tenant, agent, search, embedded: () => hostOf().embedded(tenant.name) };
  }

  it('finds by meaning and by keyword in one ranking, within the scope', async () => {
    const { tenant, search, embedded } = await begin();
    await tenant.as('coder', 'u2').write('memory/other.md', 'My dog barks.');
    await embedded();
    expect(await search('canine')).toMatchObject({ mode: 'hybrid', count: 1 });
    expect(paths(await search('canine tyres'))).toEqual(['memory/pet.md', 'memory/garage.md']);
  });

  it('embeds only the chunks that changed, and no secret', async () => {
    const { state, agent, search, embedded } = await begin();
    const paragraphs = ['dog', 'car', 'tea'].map((word) => `${word} notes. `.repeat(60));
    await agent.write('MEMORY.md', paragraphs.join('\n\n'));
    await embedded();
    state.texts.length = 0;
    const changed = `Bakery key ghp_${'a1B2c3D4e'.repeat(4)}. ${'more '.repeat(110)}`;
    await agent.write(
      'MEMORY.md',
      [paragraphs[0], `${changed}\nand a line`, paragraphs[2]].join('\n\n'),
    );
    await embedded();
    expect(state.texts).toEqual([expect.stringMatching(/^Bakery key \[REDACTED\]/)]);
    expect(paths(await search('vehicle'))).toEqual(['memory/garage.md']);
    expect((await search('tea')).results[0]).toMatchObject({ path: 'MEMORY.md', start_line: 6 });
  });

  it('answers by keyword while the provider fails, says so, and catches up', async () => {
    const { state, agent, search, embedded } = await begin();
    state.isDown = true;
    await agent.write('memory/walk.md', 'Walked the dog.');
    const found = await search('walking');
    expect(found).toMatchObject({ mode: 'keyword', note: expect.stringMatching(/failed.*500/) });
    expect(paths(found)).toEqual(['memory/walk.md']);
    state.isDown = false;
    await embedded();
    expect(paths(await search('canine')).sort()).toEqual(['memory/pet.md', 'memory/walk.md']);
  });

  it('never mixes models, and embeds again for a new one', async () => {
    const { tenant, search, embedded } = await begin();
    await search('canine');
    const snapshot = tenant.configure({
      agents: { coder: { memory: { embedding_model: 'second' } } },
    });
    expect(paths(await search('canine', tenant.as()))).not.toContain('memory/food.md');
    await hostOf().knowledge.embedder.review(snapshot);
    await embedded();
    expect(paths(await search('canine', tenant.as()))).toEqual(['memory/pet.md']);
  });

  it('gets past a chunk that the provider always refuses', async () => {
    const { tenant, agent, search, embedded } = await begin();
    const failures = 'UPDATE knowledge.scopes SET embed_failures = 9 WHERE tenant = $1';
    await hostOf().database.query(failures, [tenant.name]);
    await agent.write('memory/bad.md', `${'poison '.repeat(100)}\n\n${'A dog. '.repeat(50)}`);
    await embedded();
    expect(paths(await search('canine'))).toContain('memory/bad.md');
  });

  it('finds the nearest among many', async () => {
    const { tenant, search, embedded } = await begin();
    tenant.configure({ agents: { coder: { memory: { max_chunk_len: 100 } } } });
    const agent = tenant.as();
    const filler = Array.from(
      { length: 1200 },
      (_, index) => `Entry ${index} ${'x'.repeat(50 + (index % 35))}`,
    );
    await agent.write('memory/log.md', filler.join('\n\n'));
    await embedded();
    expect(paths(await search('vehicle'))).toEqual(['memory/garage.md']);
  }, 60_000);
}
