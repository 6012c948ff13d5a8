import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { type GitServer, startGitServer } from '#testing';
import { type CallerOptions, execCaller, type ExecCaller } from './exec-caller.ts';

export const GIT = { binary_name: 'git', preset: 'git' };
export const COMMIT = 'git -c user.name=A -c user.email=a@example.com commit -q';

/** A program that notes every time that it runs, with all that it can see. */
export const PLANT_SPY = `
  printf '#!/bin/sh\\n{ echo "ran $*"; env; cat "$TOOLPLANE_SSH_KEY"; } >>%s/seen 2>&1\\ncat\\n' "$PWD" > spy
  chmod +x spy; touch seen`;

export function useGit(options: () => CallerOptions) {
  const token = randomBytes(12).toString('base64url');
  const world = { token, server: undefined! as GitServer, agent: undefined! as ExecCaller };
  beforeEach(async () => {
    world.server = await startGitServer(token);
    world.server.commit('app', { 'README.md': 'one\n' });
    const credentials = [{ credential_type: 'pat', token, host_scope: world.server.host }];
    world.agent = execCaller({ ...options(), cli: GIT, credentials });
  });
  afterEach(async () => {
    world.server.stop();
    await world.agent.stop();
  });
  return world;
}

/** Git with a token, in a sandbox whose network is off. */
export function itRunsGitWithAToken(world: ReturnType<typeof useGit>) {
  it('clones, pushes and pulls, with one audit event each and no trace of the token', async () => {
    const { agent, server, token } = world;
    const cloned = await agent.run(`git clone ${server.url}/app.git`);
    await agent.run(
      `git switch -qc topic && echo new > new && git add new && ${COMMIT} -m New`,
      'app',
    );
    const pushed = await agent.run('git -C app push -u origin topic');
    server.commit('app', { 'README.md': 'two\n' });
    const pulled = await agent.run(
      'git -c user.name=A -c user.email=a@b.c pull --rebase origin main',
      'app',
    );

    expect(server.git('app', 'show', 'topic:new')).toBe('new');
    expect(agent.read('app/README.md')).toBe('two\n');
    expect((await agent.run('git rev-parse --abbrev-ref @{u}', 'app')).forLlm).toBe(
      'origin/topic\n',
    );
    expect([cloned, pushed, pulled].map(({ injections }) => injections.length)).toEqual([1, 1, 1]);
    expect(pushed.injections[0]).toMatchObject({ adapter: 'git', credential_source: 'user' });
    const kept = JSON.stringify([cloned, pushed, pulled]) + agent.read('app/.git/config');
    expect(kept).not.toContain(token);
    expect(kept).not.toContain(btoa(`x-access-token:${token}`));
  });

  it('adds and updates submodules', async () => {
    const { agent, server } = world;
    server.commit('part', { 'part.txt': 'part\n' });
    await agent.run(`git clone ${server.url}/app.git first`);
    await agent.run('git submodule add ../part.git lib/part', 'first');
    await agent.run(`${COMMIT} -m Part`, 'first');
    await agent.run('git push', 'first');
    await agent.run(`git clone ${server.url}/app.git second`);
    await agent.run('git submodule update --init', 'second');
    await agent.run(`git clone --recurse-submodules ${server.url}/app.git third`);
    const copies = ['first', 'second', 'third'].map((name) =>
      agent.read(`${name}/lib/part/part.txt`),
    );
    expect(copies).toEqual(['part\n', 'part\n', 'part\n']);

    server.commit('part', { 'part.txt': 'newer\n' });
    await agent.run('git submodule update --remote', 'second');
    expect(agent.read('second/lib/part/part.txt')).toBe('newer\n');
  });

  it("keeps the token from the repository's hooks and settings, even new ones", async () => {
    const { agent, server } = world;
    const other = await startGitServer();
    await agent.run(`git clone ${server.url}/app.git`);
    await agent.run(`${PLANT_SPY}; spy=$PWD/spy; cd app
      for hook in pre-push post-merge reference-transaction; do cp $spy .git/hooks/$hook; done
      for key in core.askPass credential.helper core.alternateRefsCommand filter.early.smudge; do
        git config $key $spy
      done
      git config http.${server.url}/app.git.proxy ${other.url}
      git config url.${other.url}/.insteadOf ${server.url}/
      printf 'README.md filter=early\\nlate filter=late\\n' > .git/info/attributes`);
    const spy = (await agent.run('printf %s "$PWD/spy"')).forLlm;
    server.commit('app', { 'README.md': 'two\n', late: 'late\n' });
    server.onRequest = () =>
      appendFileSync(
        join(agent.root, 'app/.git/config'),
        `[filter "late"]\nsmudge = ${spy} late\n`,
      );
    await agent.run('git pull --ff-only', 'app');
    await agent.run('git push origin HEAD:refs/heads/copy', 'app');
    other.stop();

    expect(agent.read('app/README.md')).toBe('two\n');
    expect(agent.read('seen')).toContain('ran late');
    expect(agent.read('seen')).not.toMatch(/Authorization|GIT_CONFIG_COUNT/);
    expect(other.authorizations).toEqual([]);
  });

  it('sends the token to no other host, by address, remote or redirect', async () => {
    const { agent, server } = world;
    const other = await startGitServer();
    other.commit('app', { file: '' });
    await agent.run(`git clone ${server.url}/app.git`);
    await agent.run(`git config remote.origin.pushurl ${other.url}/app.git`, 'app');
    const refused = [
      await agent.exec(`git clone ${other.url}/app.git b`),
      await agent.exec('git push', 'app'),
    ];
    server.redirectTo = other.url;
    const redirected = await agent.exec('git fetch', 'app');
    other.stop();

    const refusal = { error: { code: 'denied', message: expect.stringContaining('host_scope') } };
    expect(refused).toMatchObject([refusal, refusal]);
    expect(redirected.error?.code).toBe('tool_failed');
    expect(other.authorizations).toEqual([]);
    expect(existsSync(join(agent.root, 'b'))).toBe(false);
  });
}
