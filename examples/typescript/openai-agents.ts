// npm install @toolplane/client @openai/agents
import { Agent, run } from '@openai/agents';
import { connect } from '@toolplane/client';
import { openAiAgentsTools } from '@toolplane/client/openai-agents';

const { TOOLPLANE_URL: url = 'http://127.0.0.1:8080', TOOLPLANE_KEY: key = '' } = process.env;
const plane = await connect({ url, key });
const context = { agent_id: 'default', user_id: 'ada', session_key: 'example' };

const agent = new Agent({ name: 'Writer', tools: await openAiAgentsTools(plane, context) });
const { finalOutput } = await run(agent, 'Write a greeting to hello.txt, and read it back.');
console.log(finalOutput);
