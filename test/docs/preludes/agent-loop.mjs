// Queues one run, and stops the page's worker once it has answered.
import { connect } from 'toolplane/client';

const plane = await connect({ url: process.env.TOOLPLANE_URL, key: process.env.TOOLPLANE_KEY });
await plane.call({ tool: 'spawn', args: { task: 'Say hello' } }, { agent_id: 'coder' });
const shutdown = new AbortController();
const answer = async () => (shutdown.abort(), 'Hello');
Object.assign(globalThis, { plane, shutdown, answer });
