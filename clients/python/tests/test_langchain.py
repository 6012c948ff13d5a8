import asyncio
from collections.abc import Callable
from typing import Any

import pytest
from conftest import Stage
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy

from toolplane import CallResult
from toolplane.langchain import langchain_tools

Call = tuple[str, dict[str, Any]]
PROMPT = {"messages": [("user", "Go.")]}
THREAD = {"configurable": {"thread_id": "1"}}


def call_0(call: Call) -> dict[str, Any]:
    return {"type": "tool_call", "id": "call_0", "name": call[0], "args": call[1]}


class ScriptedModel(BaseChatModel):
    """Answers each prompt with its calls, one in a reply and each as call_0."""

    calls: list[Call]
    about: dict[str, str]
    _llm_type = "scripted"

    def bind_tools(self, tools: list[Any], **_: Any) -> "ScriptedModel":
        assert all(convert_to_openai_tool(tool)["function"]["parameters"] for tool in tools)
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        done = [message.type for message in reversed(messages)].index("human") // 2
        reply = AIMessage("Done.", tool_calls=[call_0(c) for c in self.calls[done : done + 1]])
        reply.response_metadata = self.about
        return ChatResult(generations=[ChatGeneration(message=reply)])


def agent_for(
    stage: Stage, *calls: Call, saver: InMemorySaver | None = None, **options: Any
) -> Any:
    model = ScriptedModel(calls=list(calls), about=options.pop("about", {}))
    return create_agent(
        model, langchain_tools(stage.plane, stage.context, **options), checkpointer=saver
    )


def answers_in(state: dict[str, Any]) -> list[ToolMessage]:
    return [message for message in state["messages"] if isinstance(message, ToolMessage)]


def decide(kind: str, **more: str) -> Command:
    return Command(resume={"decisions": [{"type": kind, **more}]})


def approving(stage: Stage, seen: list[str]) -> Callable[[CallResult], None]:
    """Approves a call when it is seen held for the second time, and so is being waited for."""

    def on_pending(result: CallResult) -> None:
        if result.state == "awaiting_approval":
            seen.append(stage.marks("held/a"))
            if len(seen) == 2:
                stage.rule("approve", result.call_id)

    return on_pending


@pytest.mark.parametrize("saver", [None, InMemorySaver()])
def test_a_repeated_id_is_a_new_call(stage: Stage, saver: InMemorySaver | None) -> None:
    agent = agent_for(stage, stage.mark(), stage.mark(), saver=saver)
    agent.invoke(PROMPT, THREAD)
    asyncio.run(agent.ainvoke(PROMPT, THREAD))
    assert stage.marks() == "####"


def test_a_retried_node_runs_nothing_twice(stage: Stage) -> None:
    [tool] = [
        tool for tool in langchain_tools(stage.plane, stage.context) if tool.name == "write_file"
    ]
    attempts = []

    def node(_: MessagesState) -> None:
        attempts.append([tool.invoke(call_0(stage.mark())).artifact["replayed"] for _ in range(2)])
        if len(attempts) == 1:
            raise ConnectionError

    retry = RetryPolicy(initial_interval=0, jitter=False)
    graph = StateGraph(MessagesState).add_node(node, retry_policy=retry).add_edge(START, "node")
    graph.compile().invoke(PROMPT)
    assert (attempts, stage.marks()) == ([[False, False], [True, True]], "##")


def test_a_node_that_loops_gets_no_old_result_even_when_retried(stage: Stage) -> None:
    tools = ToolNode(langchain_tools(stage.plane, stage.context))
    rounds = [3, 1]

    def node(_: MessagesState) -> None:
        for _ in range(rounds.pop()):
            tools.invoke([AIMessage("", tool_calls=[call_0(stage.mark())])])
        if rounds:
            raise ConnectionError

    retry = RetryPolicy(initial_interval=0, jitter=False)
    graph = StateGraph(MessagesState).add_node(node, retry_policy=retry).add_edge(START, "node")
    graph.compile().invoke(PROMPT)
    assert stage.marks() == "###"


def test_a_named_turn_runs_nothing_twice_outside_a_graph(stage: Stage) -> None:
    for turn_id in ("1", "1", "2"):
        tools = langchain_tools(stage.plane, {**stage.context, "turn_id": turn_id})
        next(tool for tool in tools if tool.name == "write_file").invoke(call_0(stage.mark()))
    assert stage.marks() == "##"


@pytest.mark.parametrize("kind", ["approve", "reject"])
def test_another_agent_resumes_a_held_call_and_is_told_that_it_ran(stage: Stage, kind: str) -> None:
    call, saver = stage.mark("held/a"), InMemorySaver()
    [pause] = agent_for(stage, call, saver=saver).invoke(PROMPT, THREAD)["__interrupt__"]
    assert pause.value["action_requests"][0]["args"] == call[1]
    assert stage.held() == [pause.value["call_id"]]
    stage.rule("approve", pause.value["call_id"])
    assert stage.code_of(pause.value["call_id"]) is None
    [answer] = answers_in(agent_for(stage, call, saver=saver).invoke(decide(kind), THREAD))
    assert (answer.status, stage.marks("held/a")) == ("success", "#")


def test_approving_in_the_graph_still_waits_for_the_approver(stage: Stage) -> None:
    call, saver, seen = stage.mark("held/a"), InMemorySaver(), []
    agent_for(stage, call, saver=saver).invoke(PROMPT, THREAD)
    agent = agent_for(stage, call, saver=saver, on_pending=approving(stage, seen))
    agent.invoke(decide("approve"), THREAD)
    assert (seen[:2], stage.marks("held/a")) == (["", ""], "#")


def test_only_a_rejection_cancels_the_held_call(stage: Stage) -> None:
    agent = agent_for(stage, stage.mark("held/a"), saver=InMemorySaver())
    agent.invoke(PROMPT, THREAD)
    [pause] = agent.invoke(decide("edit"), THREAD)["__interrupt__"]
    [answer] = answers_in(agent.invoke(decide("reject", message="Not today."), THREAD))
    assert (answer.status, answer.text.endswith("Not today.")) == ("error", True)
    assert (stage.code_of(pause.value["call_id"]), stage.marks("held/a")) == ("cancelled", "")


def test_one_decision_serves_the_held_calls_of_a_node(stage: Stage) -> None:
    node = ToolNode(langchain_tools(stage.plane, stage.context))
    graph = StateGraph(MessagesState).add_node("tools", node).add_edge(START, "tools")
    agent = graph.compile(InMemorySaver())
    calls = [call_0(stage.mark(path)) for path in ("held/a", "held/b")]
    agent.invoke({"messages": [AIMessage("", tool_calls=calls)]}, THREAD)
    held = stage.held()
    assert "__interrupt__" not in agent.invoke(decide("reject"), THREAD)
    assert [stage.code_of(call_id) for call_id in held] == ["cancelled", "cancelled"]


@pytest.mark.parametrize("options", [{}, {"saver": InMemorySaver(), "wait_for_approval": True}])
def test_a_held_call_is_waited_for_if_it_may_not_pause(
    stage: Stage, options: dict[str, Any]
) -> None:
    agent = agent_for(stage, stage.mark("held/a"), on_pending=approving(stage, []), **options)
    agent.invoke(PROMPT, THREAD)
    assert stage.marks("held/a") == "#"


def test_progress_is_streamed_and_cancelling_ends_the_call(stage: Stage) -> None:
    agent = agent_for(stage, stage.mark("held/a"))

    async def cancel_when_held() -> str:
        held: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

        async def stream() -> None:
            async for chunk in agent.astream(PROMPT, stream_mode="custom"):
                if chunk["toolplane"]["state"] == "awaiting_approval":
                    held.put_nowait(chunk["toolplane"])

        task = asyncio.create_task(stream())
        result = await held.get()
        task.cancel()
        await asyncio.wait([task])
        return result["call_id"]

    assert stage.code_of(asyncio.run(cancel_when_held())) == "cancelled"


def test_the_model_gets_images_refusals_and_declined_questions(stage: Stage) -> None:
    calls = [(stage.draw, {}), ("read_file", {"run_manager": 1}), (stage.ask_name, {})]
    drawn, refused, asked = answers_in(agent_for(stage, *calls).invoke(PROMPT))
    assert drawn.content[1] == {"type": "image", "base64": stage.png, "mime_type": "image/png"}
    assert (refused.status, refused.artifact["error"]["code"]) == ("error", "invalid_arguments")
    assert "decline" in asked.text
    [plain] = answers_in(agent_for(stage, calls[0], images=False).invoke(PROMPT))
    chat_completions = {"model_provider": "openai", "finish_reason": "tool_calls"}
    assert isinstance(plain.content, str)
    for about in (chat_completions, {"model_provider": "ollama"}):
        [blind] = answers_in(agent_for(stage, calls[0], about=about).invoke(PROMPT))
        assert blind.content.endswith("takes none from a tool.]")


def test_the_trace_is_passed_on(stage: Stage, traceparents: list[str]) -> None:
    traceparent = f"00-{'1' * 32}-{'2' * 16}-01"
    agent_for(stage, stage.mark(), traceparent=lambda: traceparent).invoke(PROMPT)
    assert set(traceparents) == {traceparent}
