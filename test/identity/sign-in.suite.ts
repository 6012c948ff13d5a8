import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { gatewayService } from '#services/tool-gateway';
import { CLI, eventually } from '#testing';
import { adminOf } from '../admin/admin.ts';
import type { Stage } from './stage.ts';

export function describeSignIn(stage: Stage) {
  const post = (route: string, body?: object, key = '') =>
    stage.plane.http('POST', route, { body, key });

  async function begin(login: string) {
    const { url, ticket } = (await post('/auth/begin', { issuer: stage.provider.issuer })).body;
    return { url, ticket, answer: (await stage.provider.signIn(url, login)).search };
  }

  async function signIn(login: string) {
    const { ticket, answer } = await begin(login);
    return (await post('/auth/finish', { ticket, answer })).body;
  }

  describe('signing in', () => {
    it('gives a key that every replica takes, until its holder signs out', async () => {
      const replica = await stage.plane.start(gatewayService);
      const { key, ...who } = await signIn('ada');
      expect(who).toMatchObject({ name: 'ada@example.com', kind: 'admin', tenant: 'acme' });
      expect((await stage.whoami(key, replica.httpUrl)).status).toBe(200);
      expect((await stage.loop(key).call('datetime')).is_error).toBe(false);
      expect((await post('/auth/sign-out', {}, key)).body.issuer_url).toContain(
        stage.provider.issuer,
      );
      expect((await stage.whoami(key)).status).toBe(401);
      await eventually(async () =>
        expect((await stage.whoami(key, replica.httpUrl)).status).toBe(401),
      );
      await replica.stop();
    });

    it('uses PKCE, and takes an answer only once and only with its own ticket', async () => {
      const [one, other] = [await begin('ada'), await begin('bo')];
      expect(new URL(one.url).searchParams.get('code_challenge_method')).toBe('S256');
      const statuses: number[] = [];
      for (const ticket of ['made up', other.ticket, one.ticket, one.ticket]) {
        statuses.push((await post('/auth/finish', { ticket, answer: one.answer })).status);
      }
      expect(statuses).toEqual([400, 401, 200, 401]);
    });

    it('tells someone whom no binding covers', async () => {
      expect((await signIn('stranger')).error.message).toMatch(/No binding .* matches stranger/);
    });

    it("ends with the person's erasure, and shows the client's secret to nobody", async () => {
      const { key } = await signIn('bo');
      await adminOf(stage.plane).post('tenants/acme/erasures', { user_id: 'bo' });
      expect((await stage.whoami(key)).status).toBe(401);
      const shown = await Promise.all(
        ['platform', 'export', 'history'].map(adminOf(stage.plane).get),
      );
      expect(JSON.stringify(shown)).toContain(stage.issuer.client_id);
      expect(JSON.stringify(shown)).not.toContain(stage.issuer.client_secret);
    });

    async function startLogin(home: string) {
      const env = {
        XDG_CONFIG_HOME: path.join(stage.plane.servers.folder, home),
        TOOLPLANE_URL: '',
      };
      const login = spawn(process.execPath, [CLI, 'login', stage.url, '--no-browser'], { env });
      const exited = once(login, 'exit');
      let said = '';
      login.stderr.on('data', (text) => (said += text));
      await eventually(() => expect(said).toMatch(/http\S+\n/));
      const arrival = await stage.provider.signIn(/http\S+/.exec(said)![0], 'ada');
      return { env, login, exited, arrival, said: () => said };
    }

    it('works for the command line when the address is pasted', async () => {
      const { env, login, exited, arrival, said } = await startLogin('remote');
      const onward = await fetch(arrival, { redirect: 'manual' });
      login.stdin.write('http://127.0.0.1:1/?state=another&code=x\n');
      await eventually(() => expect(said()).toContain('not the address of this sign-in'));
      login.stdin.write(` ${onward.headers.get('location')}\r\n`);
      expect(await exited).toEqual([0, null]);
      const saved = fs.readFileSync(path.join(env.XDG_CONFIG_HOME, 'toolplane/login.json'), 'utf8');
      expect((await stage.whoami(JSON.parse(saved).key)).name).toBe('ada@example.com');
    });

    it('works for the command line', async () => {
      const { env, exited, arrival } = await startLogin('home');
      const cli = (...words: string[]) => stage.plane.cli(words, { key: '', env });
      const page = await fetch(arrival);
      expect(await page.text()).toContain('signed in');
      expect(await exited).toEqual([0, null]);

      const file = path.join(env.XDG_CONFIG_HOME, 'toolplane/login.json');
      const { key } = JSON.parse(fs.readFileSync(file, 'utf8'));
      expect(fs.statSync(file).mode & 0o777).toBe(0o600);
      const made = await cli('keys', 'create', 'hers', '--user', 'bo', '--expires', '7d', '--json');
      expect(JSON.parse(made.stdout).info).toMatchObject({
        created_by: 'ada@example.com',
        user_id: 'bo',
      });
      expect((await cli('logout')).status).toBe(0);
      expect([fs.existsSync(file), (await stage.whoami(key)).status]).toEqual([false, 401]);
    });
  });

  describe('an MCP client with no key', () => {
    it('finds the issuer, signs its user in, and can name no other', async () => {
      const kept: Record<string, any> = {};
      const redirectUrl = 'http://127.0.0.1:1/callback';
      const authProvider = {
        redirectUrl,
        clientMetadata: {
          redirect_uris: [redirectUrl],
          token_endpoint_auth_method: 'none',
          scope: 'openid',
        },
        clientInformation: () => kept.client,
        saveClientInformation: (client) => void (kept.client = client),
        tokens: () => kept.tokens,
        saveTokens: (tokens) => void (kept.tokens = tokens),
        codeVerifier: () => kept.verifier,
        saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
        redirectToAuthorization: (url) => void (kept.url = url),
      };
      const transportTo = (query = '') =>
        new StreamableHTTPClientTransport(new URL(`${stage.url}/mcp${query}`), { authProvider });
      const newClient = () => new Client({ name: 'desktop', version: '1' });
      const first = transportTo();
      await expect(newClient().connect(first)).rejects.toThrow(UnauthorizedError);
      await first.finishAuth(
        (await stage.provider.signIn(kept.url, 'bo')).searchParams.get('code')!,
      );

      const client = newClient();
      await client.connect(transportTo());
      await client.callTool({ name: 'write_file', arguments: { path: 'desk', content: 'His' } });
      await client.close();
      const his = stage.plane.as('acme', 'coder', { user_id: 'bo' });
      expect((await his.call('read_file', { path: 'desk' })).for_llm).toBe('His');
      await expect(newClient().connect(transportTo('?user_id=ada'))).rejects.toThrow(
        /only for the user/,
      );
      expect((await stage.whoami(kept.tokens.access_token)).error.message).toMatch(/audience/);
    });

    it("holds a token for /mcp to its subject, and takes none for another server's", async () => {
      const statusOf = async (aud: string, query = '') => {
        const key = await stage.tokenOf('ada', ['admin'], { aud });
        return (await stage.plane.http('DELETE', `/mcp${query}`, { key })).status;
      };
      expect([
        await statusOf(`${stage.url}/mcp`, '?user_id=ada'),
        await statusOf(`${stage.url}/mcp`, '?user_id=bo'),
        await statusOf('https://other.example.com/mcp'),
      ]).toEqual([405, 403, 401]);
    });
  });
}
