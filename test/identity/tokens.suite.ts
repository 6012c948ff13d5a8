import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { describe, expect, it, jest } from '@jest/globals';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { WrongKeys } from '../../services/tool-gateway/src/calls/identity/wrong-keys.ts';
import { connect } from '#client';
import { eventually } from '#testing';
import { adminOf } from '../admin/admin.ts';
import type { Stage } from './stage.ts';

const MINUTE_MS = 60_000;

export function describeTokens(stage: Stage) {
  const refusal = (cause: RegExp) => ({
    status: 401,
    error: { code: 'unauthenticated', message: expect.stringMatching(cause) },
  });
  const agentToken = (more = {}) => stage.tokenOf('loop', ['agent'], more);

  describe('a token', () => {
    it('is bound by the first binding that matches, past those whose claim it lacks', async () => {
      const workload = await stage.provider.token({ sub: 'workload' });
      expect(await stage.whoami(workload)).toMatchObject({ kind: 'agent', tenant: 'globex' });
      const both = await stage.tokenOf('ada', ['staff', 'viewer'], { email: 'ada@example.com' });
      expect(await stage.whoami(both)).toMatchObject({ kind: 'viewer', name: 'ada@example.com' });
    });

    it.each([
      [/issuer "http:\/\/127.0.0.1:1" is not/, () => ({ iss: 'http://127.0.0.1:1' })],
      [/audience \(another\)/, () => ({ aud: 'another' })],
      [/missing required "aud"/, () => ({ aud: undefined })],
      [/expired/, () => ({ exp: stage.nowSeconds() - 1 })],
      [/expired/, () => ({ exp: stage.nowSeconds() - 600 })],
      [/missing required "exp"/, () => ({ exp: undefined })],
      [/"exp" that is no time/, () => ({ exp: 1e20 })],
      [/not valid yet/, () => ({ nbf: stage.nowSeconds() + 600 })],
      [/No binding .* matches loop\. .*groups/, () => ({ groups: ['visitors'] })],
      [/"email", which must name the user/, () => ({ groups: ['by-email'] })],
      [/unverified/, () => ({ groups: ['by-email'], email: 'a@b.example', email_verified: false })],
    ])('is refused with the cause %s', async (cause, claims) => {
      expect(await stage.whoami(await agentToken(claims()))).toMatchObject(refusal(cause));
    });

    it('is refused when it is unsigned, signed with a secret, altered or no JWT', async () => {
      const claims = { iss: stage.provider.issuer, aud: 'toolplane', sub: 'x', groups: ['master'] };
      const whole = { ...claims, exp: stage.nowSeconds() + 600 };
      const [header, , signature] = (await agentToken()).split('.');
      const payload = Buffer.from(JSON.stringify(whole)).toString('base64url');
      const shared = new SignJWT(whole).setProtectedHeader({ alg: 'HS256' });
      for (const [token, cause] of [
        [new UnsecuredJWT(whole).encode(), /algorithm/],
        [await shared.sign(Buffer.alloc(32)), /algorithm/],
        [`${header}.${payload}.${signature}`, /signature/],
        [`${header}.eyJ.x`, /well-formed/],
      ] as const) {
        expect(await stage.whoami(token)).toMatchObject(refusal(cause));
      }
    });

    it('stops working when it expires, though it was cached', async () => {
      const token = await agentToken({ exp: stage.nowSeconds() + 120 });
      expect((await stage.loop(token).call('datetime')).is_error).toBe(false);
      stage.clock.advance(2 * MINUTE_MS);
      expect((await stage.loop(token).call('datetime')).error.code).toBe('unauthenticated');
    });

    it('is replaced under a client that is given a function', async () => {
      const key = async () => `${await agentToken({ exp: stage.nowSeconds() + 120 })}\n`;
      const client = await connect({ url: stage.url, key });
      for (let turn = 0; turn < 2; turn += 1) {
        expect(
          (await client.call({ tool: 'datetime' }, { agent_id: 'coder' })).error,
        ).toBeUndefined();
        stage.clock.advance(2 * MINUTE_MS);
      }
    });

    it('follows a rotation, and outlasts the issuer unless its key is unknown', async () => {
      const { provider } = stage;
      const whoami = (token: string) => {
        // Past the gap between two fetches of an issuer's keys.
        stage.clock.advance(1_000);
        return stage.whoami(token);
      };
      const [cached, unseen] = [await agentToken({ jti: '1' }), await agentToken({ jti: '2' })];
      expect((await whoami(cached)).status).toBe(200);
      await provider.rotateKey();
      const [first, second] = [await agentToken({ jti: '3' }), await agentToken({ jti: '4' })];
      expect((await whoami(first)).status).toBe(200);
      expect((await whoami(cached)).status).toBe(200);
      expect(await whoami(unseen)).toMatchObject(refusal(/no key of/));

      await provider.rotateKey();
      const newest = await agentToken();
      provider.state.isDown = true;
      stage.clock.advance(10 * MINUTE_MS);
      await stage.plane.apply({ tools: { approval_ttl_hours: 23 } });
      expect((await whoami(second)).status).toBe(200);
      expect(await whoami(newest)).toMatchObject({ error: { code: 'unavailable' } });
      provider.state.isDown = false;
      expect((await whoami(newest)).status).toBe(200);
    });

    it("is taken from an issuer with its own CA, which shows its keys only to a caller's token", async () => {
      const [cert, key, token_file] = ['ca.pem', 'key.pem', 'token'].map((name) =>
        path.join(stage.plane.servers.folder, name),
      ) as [string, string, string];
      const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
      const files = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key];
      execFileSync('openssl', [...request.split(' '), ...files], { stdio: 'ignore' });
      const own = await agentToken();
      fs.writeFileSync(token_file, `${own}\n`);
      const pair = await generateKeyPair('ES256');
      const keys = [
        await exportJWK((await generateKeyPair('ES256')).publicKey),
        await exportJWK(pair.publicKey),
      ];
      const tls = { cert: fs.readFileSync(cert), key: fs.readFileSync(key) };
      const server = createServer(tls, ({ headers }, response) => {
        if (headers.authorization !== `Bearer ${own}`) return void response.writeHead(403).end();
        response.end(JSON.stringify({ issuer, jwks_uri: `${issuer}/keys`, keys }));
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const issuer = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
      const token = await new SignJWT({ iss: issuer, aud: ['toolplane'], sub: 'system:loop' })
        .setExpirationTime(stage.nowSeconds() + 600)
        .setProtectedHeader({ alg: 'ES256' })
        .sign(pair.privateKey);
      const answerWith = async (more: object) => {
        const bindings = [{ when: 'true', role: 'agent', tenant: 'acme' }];
        const cluster = { issuer, audience: 'toolplane', bindings, ...more };
        await stage.plane.apply({ identity: { issuers: [stage.issuer, cluster] } });
        return stage.whoami(token);
      };
      try {
        expect((await answerWith({})).error.message).toMatch(/certificate/);
        expect((await answerWith({ ca_file: cert })).error.message).toMatch(/answered 403/);
        expect((await answerWith({ ca_file: cert, token_file: key })).error.message).toMatch(
          /no JWT/,
        );
        expect(await answerWith({ ca_file: cert, token_file })).toMatchObject({
          name: 'system:loop',
        });
      } finally {
        server.close().closeAllConnections();
      }
    });

    it.each([
      [{ issuer: 'http://login.example.com' }, /must be https/],
      [{ algorithms: ['HS256'] }, /algorithms/],
      [{ ca: 'text' }, /not a certificate/],
      [{ bindings: [{ when: 'claim.sub == "a"', role: 'master' }] }, /"claim" is unknown/],
      [{ bindings: [{ when: 'true', role: 'admin' }] }, /tenant.* is needed/],
      [{ bindings: [{ when: 'true', role: 'master', tenant: 'acme' }] }, /cannot limit/],
    ])('is not trusted under %j', async (change, cause) => {
      const issuers = [{ ...stage.issuer, ...change }];
      await expect(stage.plane.apply({ identity: { issuers } })).rejects.toThrow(cause);
    });
  });

  describe('a key', () => {
    const listed = async (id: string) =>
      (await adminOf(stage.plane).get('tenants/acme/keys')).items.find((key) => key.id === id);

    it('works until it expires, and says when it was last used', async () => {
      const expires_at = new Date(stage.clock.now().getTime() + 5 * MINUTE_MS).toISOString();
      const { key, info } = await stage.newKey({ expires_at });
      expect(await listed(info.id)).toMatchObject({ expires_at, last_used_at: '' });
      let before = '';
      for (let uses = 0; uses < 2; uses += 1) {
        expect((await stage.whoami(key)).status).toBe(200);
        await eventually(async () =>
          expect((await listed(info.id)).last_used_at > before).toBe(true),
        );
        before = (await listed(info.id)).last_used_at;
        stage.clock.advance(3 * MINUTE_MS);
      }
      expect(await stage.whoami(key)).toMatchObject(refusal(/key has expired/));
    });

    it.each([{ expires_at: '2020-01-01' }, { expires_at: 'soon' }, { user_id: 'a\0b' }])(
      'is not made with %j',
      async (terms) => {
        const { status, error } = await stage.newKey(terms);
        expect([status, error.message]).toEqual([
          400,
          expect.stringContaining(Object.keys(terms)[0]!),
        ]);
      },
    );

    it("is let in while its source's wrong keys are held back", async () => {
      let release!: () => void;
      const held = new Promise<void>((resolve) => (release = resolve));
      const slow = jest.spyOn(WrongKeys.prototype, 'slow').mockReturnValue(held);
      let isAnswered = false;
      const wrong = stage.whoami(`tp_acme_${'0'.repeat(40)}`).finally(() => (isAnswered = true));
      await eventually(() => expect(slow).toHaveBeenCalledWith('127.0.0.1'));
      expect((await stage.whoami(stage.plane.keys.acme!.api_key)).status).toBe(200);
      expect(isAnswered).toBe(false);
      release();
      slow.mockRestore();
      expect(await wrong).toMatchObject(refusal(/unknown/));
    });
  });
}
