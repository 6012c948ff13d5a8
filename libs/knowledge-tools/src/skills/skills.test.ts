import fs from 'node:fs';

import { afterAll, beforeAll, expect, it } from '@jest/globals';

import { packageSkill } from '../index.ts';
import { type KnowledgeHost, startKnowledge } from '../testing/knowledge-host.ts';

let host: KnowledgeHost;
beforeAll(async () => {
  host = await startKnowledge();
}, 60_000);
afterAll(() => host.stop());

const agents = { coder: {}, lead: {} };
const skillText = (name: string, description = 'Fills in PDF forms') =>
  `---\nname: ${name}\ndescription: ${description}\nlicense: MIT\n---\nRun {baseDir}/fill.sh\n`;
const packaged = (text: string) =>
  packageSkill([{ path: 'SKILL.md', content: Buffer.from(text), executable: false }]);

it('publishes a folder in versions, as files to read but not to change', async () => {
  const agent = host.tenant({ agents }).as();
  await agent.write('work/SKILL.md', skillText('PDF Forms'));
  await agent.write('work/fill.sh', '#!/bin/sh\necho one');
  fs.symlinkSync('fill.sh', `${agent.workspace.root}/work/alias.sh`);
  const publish = () => agent.search('publish_skill', { path: 'work' });
  expect(await publish()).toMatchObject({ slug: 'pdf-forms', version: 1, outcome: 'created' });
  expect(await publish()).toMatchObject({ version: 1, outcome: 'unchanged' });
  await agent.write('work/fill.sh', '#!/bin/sh\necho two');
  expect(await publish()).toMatchObject({ version: 2, outcome: 'updated' });

  expect(await agent.text('use_skill', { name: 'PDF Forms' })).toMatch(
    'Run .skills/pdf-forms/fill.sh',
  );
  expect(await agent.read('.skills/pdf-forms/alias.sh')).toMatch(/two/);
  expect(fs.statSync(`${agent.workspace.skillsRoot}/pdf-forms/fill.sh`).mode & 0o333).toBe(0o111);
  expect((await agent.write('.skills/pdf-forms/fill.sh', 'x')).error?.code).toBe('tool_failed');
});

it('shows a skill to others only while it is public, and lets only its owner change it', async () => {
  const tenant = host.tenant({ agents });
  const [owner, other] = [tenant.as(), tenant.as('lead', 'u2')];
  const manage = (who: typeof owner, args: object) =>
    who.text('skill_manage', { slug: 'forms', ...args });
  await manage(owner, { action: 'create', content: skillText('forms'), files: { 'a/b.txt': 'b' } });
  for (const stranger of [other, tenant.as('coder', 'u2')]) {
    expect(await stranger.text('use_skill', { name: 'forms' })).toMatch(/no skill/);
  }

  await manage(owner, { action: 'patch', visibility: 'public' });
  const [hit] = (await other.search('skill_search', { query: 'filling a form' })).results;
  await manage(owner, { action: 'patch', find: 'Run', replace: 'Start' });
  expect(await other.read(hit.location)).toMatch(/Start/);
  expect(await other.read(`${hit.baseDir}/a/b.txt`)).toBe('b');
  expect(await manage(other, { action: 'delete' })).toMatch(/only its owner/);
  expect(await manage(other, { action: 'patch', find: 'Start', replace: 'x' })).toMatch(
    /only its owner/,
  );
  const takeOver = { action: 'create', content: skillText('forms'), visibility: 'public' };
  expect(await manage(other, takeOver)).toMatch(/Someone else/);

  await manage(owner, { action: 'patch', visibility: 'private' });
  expect(await other.read(hit.location)).toMatch(/No file/);
  await manage(owner, { action: 'delete' });
  expect(await owner.read(hit.location)).toMatch(/No file/);
});

it("ranks an administrator's skills for the agents that they are granted to", async () => {
  const tenant = host.tenant({ agents });
  const admin = { tenant: tenant.name, agent: '', user: '' };
  const descriptions = {
    sheets: 'Edits spreadsheets and files',
    pdf: 'Merges PDF files',
    git: 'Rebases',
  };
  for (const [name, description] of Object.entries(descriptions)) {
    const skill = await packaged(skillText(name, description));
    await host.knowledge.skills.save(admin, name, () => ({ skill, grants: ['coder'] }));
  }
  const slugs = async (agentId: string) =>
    (await tenant.as(agentId).search('skill_search', { query: 'merge two files' })).results.map(
      (hit: any) => hit.slug,
    );
  expect([await slugs('coder'), await slugs('lead')]).toEqual([['pdf', 'sheets'], []]);
});

it('refuses links that leave the folder, oversize files and escaping paths', async () => {
  const agent = host.tenant({ agents }).as();
  await agent.write('work/SKILL.md', skillText('forms'));
  await agent.write('private.txt', 'x');
  const link = `${agent.workspace.root}/work/link`;
  const causes = {
    '../private.txt': /link.*outside/,
    [import.meta.filename]: /link.*outside/,
    '.': /loop/,
  };
  for (const [target, cause] of Object.entries(causes)) {
    fs.symlinkSync(target, link);
    expect(await agent.text('publish_skill', { path: 'work' })).toMatch(cause);
    fs.unlinkSync(link);
  }
  await agent.workspace.write('work/big.bin', Buffer.alloc(2 * 1024 * 1024 + 1));
  expect(await agent.text('publish_skill', { path: 'work' })).toMatch(/big.bin is too large/);
  const escape = { action: 'create', content: skillText('forms'), files: { 'a/../../x': '' } };
  expect(await agent.text('skill_manage', escape)).toMatch(/leaves the skill's folder/);
});

it.each([
  ['# Title', /must open with front matter/],
  ['---\nname: forms\n', /no closing/],
  ['---\nname: [forms\ndescription: x\n---\n', /not valid YAML at line \d/],
  ['---\n- forms\n---\n', /key: value/],
  ['---\ndescription: x\n---\n', /needs a name/],
  ['---\nname: forms\n---\n', /needs a description/],
  ['---\nname: forms\nslug: ../up\ndescription: x\n---\n', /slug/],
])('names what is wrong with %j', async (text, cause) => {
  await expect(packaged(text)).rejects.toThrow(cause);
});

it.each([
  '\uFEFF---\r\nname: forms\r\ndescription: "Use when: asked"\r\n---\r\nText',
  '---\r\nname: forms\r\ndescription: Use when: asked\r\nallowed-tools: Bash(git:*) Read\r\n---',
  '---\rname: forms\rdescription: Use when: asked\r---\rText',
  '---\nname: forms\ndescription: >-\n  Use when:\n  asked\nmetadata:\n  version: "1"\n---\n',
])('takes %j as published', async (text) => {
  expect(await packaged(text)).toMatchObject({ slug: 'forms', description: 'Use when: asked' });
});
