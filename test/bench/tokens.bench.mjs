// read_file through the whole call path with a token, against the same call with a key.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import {
  atEnd,
  benchmark,
  connectCaller,
  EVERYTHING_ON,
  smallRead,
  startLocalPlane,
} from './local-plane.mjs';
import { callsPerSecond, medianMs, ms, rate, report } from './measure.mjs';

const COST_MAX = 0.05;

async function startIssuer() {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const keys = [await exportJWK(publicKey)];
  const server = createServer((_request, response) => response.end(JSON.stringify({ keys })));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const claims = { sub: randomUUID(), email: 'loop@example.com', groups: ['agents'] };
  const token = await new SignJWT({ iss: issuer, aud: 'toolplane', jti: randomUUID(), ...claims })
    .setProtectedHeader({ alg: 'RS256' })
    .setIssuedAt()
    .setExpirationTime('1h')
    .sign(privateKey);
  const bindings = [{ when: '"agents" in claims.groups', role: 'agent', tenant: 'bench' }];
  return { token, config: { issuer, jwks_url: issuer, audience: 'toolplane', bindings } };
}

const verdictOn = (cost) => ({
  result: `it costs ${(100 * cost).toFixed(1)}% more`,
  target: `under ${100 * COST_MAX}%`,
  isMet: cost < COST_MAX,
});

await benchmark(async () => {
  const issuer = await startIssuer();
  const plane = await startLocalPlane({ ...EVERYTHING_ON, identity: { issuers: [issuer.config] } });
  const { nats_url: url, nats_user: user, nats_password: password, tenants } = plane.connection;
  const callerWith = await connectCaller({ url, user, password });
  const contestants = {
    key: await smallRead(callerWith(tenants.bench.api_key)),
    token: await smallRead(callerWith(issuer.token)),
  };
  const work = `read_file over NATS with a token of ${issuer.token.length} bytes`;

  const rates = await callsPerSecond(contestants);
  report(`${work}, 64 in flight`, {
    figure: rate(rates.token),
    reference: `a key's ${rate(rates.key)}`,
    ...verdictOn(rates.key / rates.token - 1),
  });

  const medians = await medianMs(contestants, 1_000);
  report(`${work}, one in flight`, {
    figure: ms(medians.token),
    reference: `a key's ${ms(medians.key)}`,
    ...verdictOn(medians.token / medians.key - 1),
  });
});
