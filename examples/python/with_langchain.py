"""A LangChain agent. Set TOOLPLANE_URL, TOOLPLANE_KEY and OPENAI_API_KEY, then run it."""

import os

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from toolplane import Context, Toolplane
from toolplane.langchain import langchain_tools

context = Context(agent_id="default", user_id="ada", session_key="example")
model = ChatOpenAI(model="gpt-5", use_responses_api=True)

with Toolplane(os.environ["TOOLPLANE_URL"], key=os.environ["TOOLPLANE_KEY"]) as plane:
    agent = create_agent(model, langchain_tools(plane, context))
    state = agent.invoke({"messages": "Write a greeting to hello.txt, and read it back."})
    print(state["messages"][-1].text)
