// npm install @toolplane/client langchain @langchain/core @langchain/langgraph @langchain/openai
import { ChatOpenAI } from '@langchain/openai';
import { connect } from '@toolplane/client';
import { langChainTools } from '@toolplane/client/langchain';
import { createAgent } from 'langchain';

const { TOOLPLANE_URL: url = 'http://127.0.0.1:8080', TOOLPLANE_KEY: key = '' } = process.env;
const plane = await connect({ url, key });
const context = { agent_id: 'default', user_id: 'ada', session_key: 'example' };

const agent = createAgent({
  // Of OpenAI's two APIs, only this one takes images from a tool.
  model: new ChatOpenAI({ model: 'gpt-5', useResponsesApi: true }),
  tools: await langChainTools(plane, context),
});
const { messages } = await agent.invoke({
  messages: 'Write a greeting to hello.txt, and read it back.',
});
console.log(messages.at(-1)?.text);
