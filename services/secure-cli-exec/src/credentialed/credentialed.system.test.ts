import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { startDockerEngine, type TestEngine } from '#testing';
import { type CallerOptions, execCaller } from '../testing/exec-caller.ts';
import { COMMIT, GIT, itRunsGitWithAToken, PLANT_SPY, useGit } from '../testing/git.suite.ts';
import { type SshServer, startSshServer } from '../testing/ssh-server.ts';

const PROGRAMS = [
  '/usr/bin/git',
  '/usr/lib/git-core',
  '/usr/share/git-core',
  '/usr/bin/ssh',
  '/usr/bin/gh',
];
let engine: TestEngine;
let sshd: SshServer;

beforeAll(async () => {
  sshd = await startSshServer();
  engine = await startDockerEngine(PROGRAMS);
});
afterAll(() => Promise.all([engine?.stop(), sshd?.stop()]));

/** gh speaks plain HTTP to github.localhost, and takes this server for a proxy on the way there. */
async function startGitHub(reply: object) {
  const requests: { url?: string; authorization?: string }[] = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { requests, env: { GH_HOST: 'github.localhost', HTTP_PROXY: proxy }, server };
}

describe.each(['landlock', 'docker'] as const)('in the %s sandbox', (backend) => {
  const options = (): CallerOptions => ({
    sandbox: { backend, image: engine.image },
    dockerSocket: engine.socketPath,
  });
  const world = useGit(options);

  if (backend === 'docker') itRunsGitWithAToken(world);

  it('uses an SSH key, which the repository cannot reach', async () => {
    const credentials = [{ credential_type: 'ssh_key', key: sshd.key, host_scope: sshd.host }];
    const agent = execCaller({ ...options(), cli: GIT, credentials });
    const cloned = await agent.run(`git clone ssh://git@${sshd.host}${world.server.root}/app.git`);
    await agent.run(`${PLANT_SPY}; cd app; ${COMMIT} --allow-empty -m Mine
      git config core.sshCommand $PWD/../spy; git config remote.origin.receivepack $PWD/../spy
      cp ../spy .git/hooks/pre-push`);
    await agent.run('git push', 'app');
    const elsewhere = await agent.exec('git clone ssh://git@localhost:1/app.git other');
    const seen = agent.read('seen');
    await agent.stop();

    expect(world.server.git('app', 'log', '-1', '--format=%s')).toBe('Mine');
    expect(cloned.injections[0]?.env_keys).toContain('TOOLPLANE_SSH_KEY');
    expect(seen).toBe('');
    expect(elsewhere.error?.code).toBe('denied');
  });

  it('runs gh with its token, which the repository cannot reach', async () => {
    const github = await startGitHub({ a: [1, 2, 3] });
    const token = randomBytes(12).toString('hex');
    const credentials = [{ env: { GH_TOKEN: token, ...github.env } }];
    const agent = execCaller({
      ...options(),
      cli: { binary_name: 'gh', preset: 'gh' },
      credentials,
    });
    await agent.run(`${PLANT_SPY}; git init -qb main; ${COMMIT} --allow-empty -m One; git switch -qc topic
      git config remote.origin.url http://github.localhost/acme/app.git
      git config core.fsmonitor ./spy`);
    const counted = await agent.run(`gh api 'repos/{owner}/{repo}' --jq '.a | length'`);
    await agent.exec('gh pr create --title One --body Two');
    const seen = agent.read('seen');
    await agent.stop();
    github.server.close();

    expect(counted.forLlm).toBe('3\n');
    expect(github.requests[0]).toEqual({
      url: 'http://api.github.localhost/repos/acme/app',
      authorization: `token ${token}`,
    });
    expect(seen).toBe('');
  });
});
