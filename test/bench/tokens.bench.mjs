// read_file through the whole call path with a token, against the same call with a key.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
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
import { callsPerSecond, medianMs, ms, percentile, rate, report } from './measure.mjs';

const COST_MAX = 0.05;
const CPU_ROUNDS = 40;
const CALLERS = 64;
const CALLS_EACH = 5;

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

/** The CPU of the plane's main thread, on Linux. Other work on the machine barely moves it. */
async function cpuMicroseconds(pid, call) {
  const usedNs = () => Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]);
  const beforeNs = usedNs();
  const caller = async () => {
    for (let count = 0; count < CALLS_EACH; count += 1) await call();
  };
  await Promise.all(Array.from({ length: CALLERS }, caller));
  return (usedNs() - beforeNs) / 1_000 / (CALLERS * CALLS_EACH);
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

  const cpu = { key: [], token: [] };
  for (let round = 0; round < CPU_ROUNDS; round += 1) {
    for (const name of round % 2 ? ['key', 'token'] : ['token', 'key']) {
      cpu[name].push(await cpuMicroseconds(plane.pid, contestants[name]));
    }
  }
  const [withKey, withToken] = [cpu.key, cpu.token].map((all) => percentile(all, 0.5));
  report(`${work}, Toolplane's CPU for a call`, {
    figure: `${withToken.toFixed(0)} µs`,
    reference: `a key's ${withKey.toFixed(0)} µs`,
    ...verdictOn(withToken / withKey - 1),
  });

  const medians = await medianMs(contestants, 1_000);
  report(`${work}, one in flight`, {
    figure: ms(medians.token),
    reference: `a key's ${ms(medians.key)}`,
    ...verdictOn(medians.token / medians.key - 1),
  });
});
