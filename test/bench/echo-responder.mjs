// The least that a service can do with a JSON request: read it, and write it back.
import { connect } from '@nats-io/transport-node';

const { url, user, password } = JSON.parse(process.env.ECHO_NATS);
const nats = await connect({ servers: url, user, pass: password, noAsyncTraces: true });
nats.subscribe('echo', {
  callback: (_error, message) => message.respond(Buffer.from(JSON.stringify(message.json()))),
});
await nats.flush();
process.send('ready');
