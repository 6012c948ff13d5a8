"""Calls tools with no framework. Set TOOLPLANE_URL and TOOLPLANE_KEY, then run it."""

import os

from toolplane import Context, ToolCall, Toolplane

context = Context(agent_id="default", user_id="ada", session_key="example")

with Toolplane(os.environ["TOOLPLANE_URL"], key=os.environ["TOOLPLANE_KEY"]) as plane:
    print(plane.call("datetime", context=context).for_llm)

    calls = [
        ToolCall("write_file", {"path": "hello.txt", "content": "Hello, world"}),
        ToolCall("read_file", {"path": "hello.txt"}),
    ]
    for result in plane.batch(calls, context, wait_for_approval=True):
        print(result.for_llm)
