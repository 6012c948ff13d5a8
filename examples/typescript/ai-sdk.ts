// npm install @toolplane/client ai@6 @ai-sdk/openai@3
import { openai } from '@ai-sdk/openai';
import { connect } from '@toolplane/client';
import { aiSdkTools } from '@toolplane/client/ai-sdk';
import { generateText, stepCountIs } from 'ai';

const { TOOLPLANE_URL: url = 'http://127.0.0.1:8080', TOOLPLANE_KEY: key = '' } = process.env;
const plane = await connect({ url, key });
const context = { agent_id: 'default', user_id: 'ada', session_key: 'example' };

const { text } = await generateText({
  model: openai('gpt-5'),
  ...(await aiSdkTools(plane, context)),
  prompt: 'Write a greeting to hello.txt, and read it back.',
  stopWhen: stepCountIs(10),
});
console.log(text);
