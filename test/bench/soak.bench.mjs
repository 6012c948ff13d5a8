// Usage: npm run bench -- soak [minutes]
// Each service's memory under a steady mix of calls.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { benchmark, smallRead } from './local-plane.mjs';
import { percentile, report } from './measure.mjs';
import { startSeparatePlane } from './separate-plane.mjs';

const MINUTES = Number(process.argv[2] ?? 10);
const SAMPLE_MS = 5_000;
const GROWTH_MAX = 1.1;
const SERVER = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'),
);

const server = { transport: 'stdio', command: process.execPath, args: [SERVER, 'stdio'] };
const bench = {
  agents: { agent: {}, member: {} },
  teams: { crew: { lead: 'agent', members: ['member'] } },
  mcp_servers: { everything: { ...server, agent_grants: { agent: {} } } },
};

/** Calls a second, and the call. The address is refused in media-workers, with nothing sent. */
const mixOf = (call, read) => [
  [100, read],
  [10, () => call('write_file', { path: 'memory/notes.md', content: `A note: ${Date.now()}` })],
  [10, () => call('memory_search', { query: 'note' })],
  [20, () => call('mcp_everything__echo', { message: 'hello' })],
  [2, () => call('exec', { command: 'true' })],
  [10, () => call('team_tasks', { action: 'list' })],
  [10, () => call('cron', { action: 'list' })],
  [10, () => call('web_fetch', { url: 'http://127.0.0.1:9/' }).catch(unlessRefused)],
];

function unlessRefused(error) {
  if (error.code !== 'tool_failed' && error.code !== 'denied') throw error;
}

await benchmark(async () => {
  const tools = { rate_limit_per_hour: 10_000 };
  const plane = await startSeparatePlane({ tools, tenants: { bench } });
  const mix = mixOf(plane.call, await smallRead(plane.call));
  await sleep(SAMPLE_MS);

  const endMs = Date.now() + MINUTES * 60_000;
  const samples = [];
  let calls = 0;
  async function repeat(work, everyMs) {
    while (Date.now() < endMs) await Promise.all([work(), sleep(everyMs)]);
  }
  await Promise.all([
    ...mix.map(([perSecond, call]) => repeat(() => ((calls += 1), call()), 1000 / perSecond)),
    repeat(() => samples.push(plane.memoryMb()), SAMPLE_MS),
  ]);

  // The heap grows to its working size at first, so the run's first two fifths are left out.
  const fifth = (number, name) => {
    const part = samples.slice(((number - 1) * samples.length) / 5, (number * samples.length) / 5);
    return percentile(
      part.map((sample) => sample.get(name)),
      0.5,
    );
  };
  for (const name of samples[0].keys()) {
    const [middle, last] = [fifth(3, name), fifth(5, name)];
    report(`${name}, over ${MINUTES} minutes and ${calls} calls`, {
      figure: `${Math.round(last)} MB in the last fifth`,
      reference: `${Math.round(middle)} MB in the middle one`,
      target: 'within 10%',
      isMet: last <= middle * GROWTH_MAX,
    });
  }
});
