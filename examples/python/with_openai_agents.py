"""An OpenAI agent. Set TOOLPLANE_URL, TOOLPLANE_KEY and OPENAI_API_KEY, then run it."""

import asyncio
import os

from agents import Agent, Runner

from toolplane import AsyncToolplane, Context
from toolplane.openai_agents import openai_agents_tools

context = Context(agent_id="default", user_id="ada", session_key="example")
plane = AsyncToolplane(os.environ["TOOLPLANE_URL"], key=os.environ["TOOLPLANE_KEY"])


async def main() -> None:
    async with plane:
        agent = Agent("Coder", model="gpt-5", tools=await openai_agents_tools(plane, context))
        result = await Runner.run(agent, "Write a greeting to hello.txt, and read it back.")
        print(result.final_output)


asyncio.run(main())
