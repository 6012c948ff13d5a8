// The least that a service can do with a JSON request: read it, and write it back.
import { LeanNats } from './lean-nats.mjs';

const nats = await LeanNats.connect(JSON.parse(process.env.ECHO_NATS));
await nats.subscribe('echo', ({ reply, body }) =>
  nats.publish(reply, JSON.stringify(JSON.parse(body))),
);
process.send('ready');
