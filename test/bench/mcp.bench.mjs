// `echo` of server-everything on stdio, through Toolplane and through supergateway.
// With the argument `paths`: /mcp's own answer to a plain call, against the SDK's server.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Pool } from 'undici';
import { freePort, isPortFree } from '#local-servers';
import {
  atEnd,
  benchmark,
  EVERYTHING_ON,
  scratchFolder,
  startLocalPlane,
  startNode,
} from './local-plane.mjs';
import { callsPerSecond, rate, report } from './measure.mjs';

const PEER = 'supergateway@4.0.0';
const REVISION = '2025-06-18';
const MESSAGE = 'a short message';
const SERVER = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'),
);

/** supergateway listens on every interface, so everything runs in a network of its own. */
function runIsolated() {
  const prefix = scratchFolder();
  const quietly = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['install', '--prefix', prefix, ...quietly, PEER]);
  const asUser = os.userInfo().uid === 0 ? [] : ['--map-current-user', '--keep-caps'];
  const peer = path.join(prefix, 'node_modules/.bin/supergateway');
  const script = 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"';
  const again = [process.execPath, fileURLToPath(import.meta.url), fs.realpathSync(peer)];
  const command = ['--net', ...asUser, 'sh', '-c', script, 'sh', ...again];
  const { status, error } = spawnSync('unshare', command, { stdio: 'inherit' });
  if (error) throw new Error('This benchmark needs Linux, with unshare and ip.', { cause: error });
  process.exitCode = status ?? 1;
}

/** One lean client for both, since the SDK's would be the slowest part. */
async function connectEcho(url, tool, moreHeaders = {}, moreParams = {}) {
  const { origin, pathname, search } = new URL(url);
  const pool = new Pool(origin);
  atEnd(() => pool.destroy());
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': REVISION,
    ...moreHeaders,
  };
  async function post(message) {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    const reply = await pool.request({ path: pathname + search, method: 'POST', headers, body });
    if (reply.headers['mcp-session-id'])
      headers['mcp-session-id'] = reply.headers['mcp-session-id'];
    return reply.body.text();
  }
  let id = 0;
  const clientInfo = { name: 'bench', version: '1' };
  const greeting = { protocolVersion: REVISION, capabilities: {}, clientInfo };
  await post({ id: (id += 1), method: 'initialize', params: greeting });
  await post({ method: 'notifications/initialized' });
  const params = { name: tool, arguments: { message: MESSAGE }, ...moreParams };
  return async () => requireEcho(await post({ id: (id += 1), method: 'tools/call', params }));
}

function requireEcho(text) {
  if (!text.includes(`Echo: ${MESSAGE}`)) throw new Error(`The reply is no echo: ${text}`);
}

async function startPeer(program) {
  const port = await freePort();
  const stdio = `'${process.execPath}' '${SERVER}' stdio`;
  const mode = ['--outputTransport', 'streamableHttp', '--stateful', '--logLevel', 'none'];
  // It stops when its input ends.
  startNode([program, '--stdio', stdio, '--port', String(port), ...mode], { stdio: 'pipe' });
  for (let tries = 0; tries < 100 && (await isPortFree(port)); tries += 1) await sleep(200);
  return connectEcho(`http://127.0.0.1:${port}/mcp`, 'echo');
}

async function startToolplane(settings) {
  const server = { transport: 'stdio', command: process.execPath, args: [SERVER, 'stdio'] };
  const mcp_servers = { everything: { ...server, ...settings, agent_grants: { agent: {} } } };
  const { call, connection } = await startLocalPlane({
    // Calls through /mcp share one session here.
    tools: { rate_limit_per_hour: 1_000_000 },
    tenants: { bench: { ...EVERYTHING_ON.tenants.bench, mcp_servers } },
  });
  const tool = 'mcp_everything__echo';
  const overNats = async () => requireEcho((await call(tool, { message: MESSAGE })).for_llm);
  for (let tries = 0; tries < 100 && (await overNats().catch(Boolean)); tries += 1)
    await sleep(200);
  const authorization = `Bearer ${connection.tenants.bench.api_key}`;
  const connect = (moreParams) =>
    connectEcho(`${connection.http_url}/mcp`, tool, { authorization }, moreParams);
  return { overNats, connect };
}

async function comparePaths() {
  const { connect } = await startToolplane();
  // A call with a parameter that the gateway does not know is left to the SDK.
  const { plain, sdk } = await callsPerSecond({
    plain: await connect(),
    sdk: await connect({ unknown: true }),
  });
  report('echo of server-everything through /mcp as a plain call, 64 in flight', {
    figure: rate(plain),
    reference: `${rate(sdk)} through the SDK's server`,
    result: `${(plain / sdk).toFixed(2)} times`,
    target: '1.2 times',
    isMet: plain >= 1.2 * sdk,
  });
}

async function compareSandbox() {
  const { confined, free } = await callsPerSecond({
    confined: (await startToolplane()).overNats,
    free: (await startToolplane({ sandbox: false })).overNats,
  });
  report('echo of server-everything in the sandbox, over NATS, 64 in flight', {
    figure: rate(confined),
    reference: `${rate(free)} with sandbox: false`,
    result: `${(confined / free).toFixed(2)} times`,
    target: '0.95 times',
    isMet: confined >= 0.95 * free,
  });
}

async function compare(peerProgram) {
  const toolplane = await startToolplane();
  const { overNats, overMcp, peer } = await callsPerSecond({
    overNats: toolplane.overNats,
    overMcp: await toolplane.connect(),
    peer: await startPeer(peerProgram),
  });
  for (const [way, ours, times] of [
    ['over NATS', overNats, 1.75],
    ['through /mcp', overMcp, 1],
  ]) {
    report(`echo of server-everything ${way}, 64 in flight`, {
      figure: rate(ours),
      reference: `supergateway's ${rate(peer)}`,
      result: `${(ours / peer).toFixed(2)} times`,
      target: `${times} times`,
      isMet: ours >= times * peer,
    });
  }
}

const [argument] = process.argv.slice(2);
if (argument === 'paths') await benchmark(comparePaths);
else if (argument === 'sandbox') await benchmark(compareSandbox);
else await benchmark(() => (argument ? compare(argument) : runIsolated()));
