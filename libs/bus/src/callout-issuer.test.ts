import { randomUUID } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { nkeys } from '@nats-io/transport-node';
import { CalloutIssuer } from './callout-issuer.ts';

it("signs so that NATS's library knows this installation from another", () => {
  const password = randomUUID();
  const [head, claims, signature] = new CalloutIssuer(password).sign({ sub: 'a' }).split('.');
  const verifiesWith = (other: string): boolean =>
    nkeys
      .fromPublic(new CalloutIssuer(other).name)
      .verify(Buffer.from(`${head}.${claims}`), Buffer.from(signature!, 'base64url'));
  expect([password, randomUUID()].map(verifiesWith)).toEqual([true, false]);
});

it.each([undefined, ''])('makes no key of the password %j', (password) => {
  expect(() => new CalloutIssuer(password)).toThrow('TOOLPLANE_NATS_PASSWORD');
});
