import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { startGitServer } from '#testing';
import { execCaller } from '../../testing/exec-caller.ts';
import { COMMIT, PLANT_SPY } from '../../testing/git.suite.ts';

const folder = mkdtempSync(join(tmpdir(), 'cli-'));
const binary_path = join(folder, 'gh');
writeFileSync(binary_path, '#!/bin/sh\nexec git "$@"\n', { mode: 0o755 });
const agent = execCaller({
  cli: { binary_name: 'gh', binary_path, allowed_domains: ['127.0.0.1'] },
});

afterAll(async () => {
  await agent.stop();
  rmSync(folder, { recursive: true });
});

it("answers a CLI's questions about a repository, and starts none of its programs", async () => {
  await agent.run(`${PLANT_SPY}; git init -qb main a; cd a; ${COMMIT} --allow-empty -m One
    git config core.fsmonitor ../spy; cp ../spy .git/hooks/post-checkout`);
  expect((await agent.run('gh symbolic-ref --short HEAD', 'a')).forLlm).toBe('main\n');
  await agent.run('gh status --porcelain', 'a');
  expect((await agent.exec('gh checkout -b topic', 'a')).forLlm).toContain('Call git itself');
  expect(agent.read('seen')).toBe('');
});

it('clones for it, but with no options', async () => {
  const server = await startGitServer();
  server.commit('app', { file: 'text' });
  await agent.run(`gh -c credential.helper= clone ${server.url}/app.git`);
  await agent.run(`gh clone ${server.url}/app.git deep/named`);
  const withOption = await agent.exec(`gh clone --template=a ${server.url}/app.git other`);
  server.stop();
  expect([agent.read('app/file'), agent.read('deep/named/file')]).toEqual(['text', 'text']);
  expect(withOption.error?.code).toBe('tool_failed');
});
