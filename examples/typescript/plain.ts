// npm install @toolplane/client
import { connect } from '@toolplane/client';

const { TOOLPLANE_URL: url = 'http://127.0.0.1:8080', TOOLPLANE_KEY: key = '' } = process.env;
const plane = await connect({ url, key });
const context = { agent_id: 'default', user_id: 'ada', session_key: 'example' };

await plane.upload('hello.txt', 'Hello', context);
const [, read] = await plane.batch(
  [
    { tool: 'write_file', args: { path: 'hello.txt', content: ', world', append: true } },
    { tool: 'read_file', args: { path: 'hello.txt' } },
  ],
  context,
);
console.log(read?.for_llm);
