import { expect, it } from '@jest/globals';
import { COMMIT, itRunsGitWithAToken, useGit } from '../../testing/git.suite.ts';

const world = useGit(() => ({}));

itRunsGitWithAToken(world);

it('gives no credential to local work', async () => {
  const { agent } = world;
  await agent.run(`git init -qb main a && cd a && ${COMMIT} --allow-empty -m One`);
  const outputs = [await agent.run('git clone a b'), await agent.run('git pull', 'b')];
  outputs.push(
    await agent.run('git push origin HEAD:copy', 'b'),
    await agent.run('git status', 'b'),
  );
  expect(outputs.flatMap(({ injections }) => injections)).toEqual([]);
  expect((await agent.run('git branch', 'a')).forLlm).toContain('copy');
});

it('clones into the workspace itself, but over nothing', async () => {
  const { agent, server } = world;
  await agent.run(`git clone -q ${server.url}/app.git .`);
  expect((await agent.run('git status --short')).forLlm).toContain('printed nothing');
  expect((await agent.exec(`git clone ${server.url}/app.git .`)).forLlm).toContain('not an empty');
});

it('serves the other subcommands that reach a remote', async () => {
  const { agent, server } = world;
  server.commit('app', { 'README.md': 'two\n' });
  expect((await agent.run(`git ls-remote -h ${server.url}/app.git`)).forLlm).toContain(
    'heads/main',
  );
  await agent.run(`git clone --depth 1 -bmain ${server.url}/app.git`);
  await agent.run('git fetch -pq --unshallow', 'app');
  await agent.run('git remote -v update --prune', 'app');
  expect((await agent.run('git remote show origin', 'app')).forLlm).toContain('HEAD branch: main');
  expect((await agent.run('git rev-list --count HEAD', 'app')).forLlm).toBe('2\n');
});

it('works from a linked work tree, and keeps the branch that is checked out', async () => {
  const { agent, server } = world;
  await agent.run(`git clone ${server.url}/app.git`);
  await agent.run(
    `git worktree add -q ../side && cd ../side && ${COMMIT} --allow-empty -m Side`,
    'app',
  );
  await agent.run('git push -u origin HEAD', 'side');
  server.commit('app', { 'README.md': 'two\n' });
  expect(server.git('app', 'log', '-1', '--format=%s', 'side')).toBe('Side');
  expect((await agent.exec('git fetch origin main:main', 'app')).forLlm).toContain(
    'refusing to fetch',
  );
});

it.each([
  'git clone --template=t URL',
  'git clone -qu ./spy URL',
  'git clone --config core.fsmonitor=./spy URL',
  'git ls-remote --upload-p=./spy URL',
  'git ls-remote -- --upload-pack=./spy',
  'git clone ext::./spy',
])('refuses %s', async (command) => {
  const { agent, server } = world;
  const output = await agent.exec(command.replace('URL', `${server.url}/app.git`));
  expect(output).toMatchObject({ error: { code: 'denied' }, injections: [] });
});
