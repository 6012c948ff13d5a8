import { KIB, limitsOf, list, MIB, sized, text } from './limit.ts';
import type { Stage } from './stage.ts';

const INSTRUCTIONS = '---\nname: large\ndescription: Large\n---\n';

export function knowledgeLimits(stage: Stage) {
  const { atMost, cutAt } = limitsOf('knowledge.md');
  const upload = (path: string, content: string) => stage.upload(stage.fresh(), path, content);
  atMost('A context file | 100 KiB', 100 * KIB, /^too_large/, (n) => upload('USER.md', text(n)));
  atMost('4 MiB', 4 * MIB, /^too_large/, (n) => upload('memory/a.txt', text(n)));
  atMost('its path 1,024 bytes', KIB, /^too_large/, (n) =>
    stage.call('write_file', { path: `memory/${text(n - 10)}.md`, content: 'a' }),
  );
  cutAt('100 hits', 100, async (n) => {
    const documents = list(n, (index) => ({ path: `${index}.md`, content: 'A zebra' }));
    await stage.admin('POST', 'vault', { documents });
    const found = await stage.call('vault_search', { query: 'zebra', maxResults: n });
    return found.structured.results.length;
  });
  const finds = async (query: string) => {
    const lead = stage.fresh();
    await lead.call('write_file', { path: 'MEMORY.md', content: '7' });
    const { structured } = await lead.call('memory_search', { query });
    return structured.count === 1 ? {} : { error: { code: 'missed' } };
  };
  atMost('4,000 characters', 4_000, /missed/, (n) => finds(`8${' '.repeat(n - 2)}7`));
  atMost('64 terms', 64, /missed/, (n) => finds(`${list(n - 1, (at) => 100 + at).join(' ')} 7`));
  atMost('5 relations deep', 5, /max_depth/, (max_depth) =>
    stage.dryRun({ settings: { knowledge_graph_search: { max_depth } } }),
  );

  const entity = (id: string) => ({ id, name: id, type: 'person' });
  atMost('A graph record | 64 KiB', 64 * KIB, /65536/, (n) => {
    const record = sized(n, (notes) => ({ ...entity('a'), properties: { notes } }));
    return stage.admin('POST', 'graph', { records: [record] });
  });
  atMost('1,000 items', 1_000, /^too_large/, (n) =>
    stage.admin('POST', 'graph/remove', { ids: list(n, (index) => `absent${index}`) }),
  );
  atMost('An import request | 32 MiB', 32 * MIB, /^too_large/, (n) =>
    stage.admin(
      'POST',
      'graph/remove',
      sized(n, (padding) => ({ ids: ['absent'], padding })),
    ),
  );

  async function publish(files: Record<string, string>) {
    const caller = stage.fresh();
    for (const [path, content] of Object.entries({ 'SKILL.md': INSTRUCTIONS, ...files }))
      await stage.upload(caller, `skill/${path}`, content);
    return caller.call('publish_skill', { path: 'skill' });
  }
  atMost('`SKILL.md` 100 KiB', 100 * KIB, /102400/, (n) =>
    publish({ 'SKILL.md': INSTRUCTIONS.padEnd(n, 'x ') }),
  );
  atMost('another file 2 MiB', 2 * MIB, /2097152/, (n) => publish({ data: '-'.repeat(n) }));
  atMost('16 folders deep', 16, /16 folders/, (n) => publish({ [`${'d/'.repeat(n)}a`]: 'a' }));
  atMost('1,000 entries', 1_000, /1000 files/, (n) => {
    const files = Object.fromEntries(list(n - 1, (index) => [`file${index}`, 'a']));
    return stage.call('skill_manage', { action: 'create', content: INSTRUCTIONS, files });
  });
}
