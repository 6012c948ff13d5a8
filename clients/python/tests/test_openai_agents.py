import asyncio
import json
from typing import Any

import agents
import pytest
from agents import Agent, Model, ModelResponse, Runner, RunResult, RunState, Usage
from conftest import Stage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage
from opentelemetry import trace

from toolplane import CallResult
from toolplane.openai_agents import openai_agents_tools

Call = tuple[str, dict[str, Any]]

# Spans are still made, and go nowhere.
agents.set_trace_processors([])


class ScriptedModel(Model):
    """Makes its calls one in a reply and each as call_0, and reports no usage."""

    def __init__(self, calls: tuple[Call, ...]) -> None:
        self.calls = list(calls)
        self.outputs: list[Any] = []

    async def get_response(self, **request: Any) -> ModelResponse:
        self.outputs += [item["output"] for item in request["input"][-1:] if "output" in item]
        if self.calls:
            name, args = self.calls.pop(0)
            item = ResponseFunctionToolCall(
                type="function_call", call_id="call_0", name=name, arguments=json.dumps(args)
            )
        else:
            item = ResponseOutputMessage(
                type="message", id="m", role="assistant", status="completed", content=[]
            )
        return ModelResponse([item], Usage(), None)

    def stream_response(self, **_: Any) -> Any:
        raise NotImplementedError


def agent_for(stage: Stage, *calls: Call, **options: Any) -> Agent:
    tools = openai_agents_tools(stage.plane, stage.context, **options)
    return Agent("test", model=ScriptedModel(calls), tools=tools)


def run(agent: Agent, given: str | RunState = "Go.") -> RunResult:
    return asyncio.run(Runner.run(agent, given))


def resume(agent: Agent, saved: str, *, approve: bool) -> RunResult:
    state = asyncio.run(RunState.from_string(agent, saved))
    [interruption] = state.get_interruptions()
    (state.approve if approve else state.reject)(interruption)
    return run(agent, state)


def test_only_built_in_tools_are_strict(stage: Stage) -> None:
    strict = {tool.name: tool.strict_json_schema for tool in agent_for(stage).tools}
    assert (strict["use_skill"], strict[stage.draw]) == (True, False)


def test_a_repeated_id_is_a_new_call(stage: Stage) -> None:
    agent = agent_for(stage)
    for _ in range(2):
        agent.model.calls = [stage.mark(), stage.mark()]
        run(agent)
    assert stage.marks() == "####"


def test_a_named_turn_runs_nothing_twice(stage: Stage) -> None:
    for turn_id in ("1", "1", "2"):
        stage.context["turn_id"] = turn_id
        run(agent_for(stage, stage.mark(), stage.mark()))
    assert stage.marks() == "####"


def test_a_held_call_runs_once_however_often_its_saved_run_is_resumed(stage: Stage) -> None:
    saved = run(agent_for(stage, stage.mark("held/a"))).to_state().to_string()
    [call_id] = stage.held()
    stage.rule("approve", call_id)
    for _ in range(2):
        agent = agent_for(stage)
        resume(agent, saved, approve=True)
        assert agent.model.outputs == [stage.plane.get_call(call_id).for_llm]
    assert (stage.marks("held/a"), stage.held()) == ("#", [])


def test_a_run_that_fails_after_resuming_can_be_resumed_again(stage: Stage) -> None:
    class FailOnce(agents.RunHooks):
        async def on_tool_end(self, *_: Any) -> None:
            raise ConnectionError

    agent = agent_for(stage, stage.mark("held/a"))
    state = run(agent).to_state()
    stage.rule("approve", *stage.held())
    state.approve(*state.get_interruptions())
    with pytest.raises(agents.UserError):
        asyncio.run(Runner.run(agent, state, hooks=FailOnce()))
    run(agent, state)
    assert (stage.marks("held/a"), stage.held()) == ("#", [])


def test_approving_in_the_run_still_waits_for_the_approver_each_time(stage: Stage) -> None:
    seen: dict[str, str] = {}

    def approve(result: CallResult) -> None:
        if result.state == "awaiting_approval" and result.call_id not in seen:
            seen[result.call_id] = stage.marks("held/a")
            stage.rule("approve", result.call_id)

    saved = run(agent_for(stage, stage.mark("held/a"))).to_state().to_string()
    resume(agent_for(stage, stage.mark("held/a"), on_pending=approve), saved, approve=True)
    assert (list(seen.values()), stage.marks("held/a")) == (["", "#"], "##")


def test_a_rejection_cancels_the_held_call(stage: Stage) -> None:
    saved = run(agent_for(stage, stage.mark("held/a"))).to_state().to_string()
    [call_id] = stage.held()
    agent = agent_for(stage, stage.mark("held/a"))
    resume(agent, saved, approve=False)
    assert (stage.code_of(call_id), stage.held(), stage.marks("held/a")) == ("cancelled", [], "")
    assert agent.model.outputs[0].endswith("It never ran.\nThe user rejected this call.")


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_rejection_that_comes_late_does_not_hide_that_it_ran(
    stage: Stage, is_saved: bool
) -> None:
    agent = agent_for(stage, stage.mark("held/a"))
    state = run(agent).to_state()
    [call_id] = stage.held()
    stage.rule("approve", call_id)
    ran = stage.plane.get_call(call_id, wait_ms=60_000).for_llm
    if is_saved:
        resume(agent := agent_for(stage), state.to_string(), approve=False)
    else:
        state.reject(*state.get_interruptions())
        run(agent, state)
    assert agent.model.outputs == [f"{ran}\nThe user rejected this call only after it had ended."]
    assert stage.marks("held/a") == "#"


def test_cancelling_the_run_ends_the_call(stage: Stage) -> None:
    pending: asyncio.Queue[CallResult] = asyncio.Queue()

    async def cancel_when_running() -> str:
        tools = await openai_agents_tools(stage.plane.aio, stage.context, on_pending=pending.put)
        agent = Agent("test", model=ScriptedModel((("wait", {"timeMs": 300_000}),)), tools=tools)
        task = asyncio.create_task(Runner.run(agent, "Go."))
        result = await pending.get()
        task.cancel()
        await asyncio.wait([task])
        return result.call_id

    assert stage.code_of(asyncio.run(cancel_when_running())) == "cancelled"


def test_the_model_gets_images_and_the_person_gets_questions(stage: Stage) -> None:
    calls = [(stage.draw, {}), (stage.ask_name, {})]
    agent = agent_for(stage, *calls, on_input=lambda *_: {"content": {"name": "Ada"}})
    run(agent)
    drawn, asked = agent.model.outputs
    assert drawn[1] == {"type": "input_image", "image_url": f"data:image/png;base64,{stage.png}"}
    assert "unless your API takes none" in drawn[0]["text"]
    assert '"name":"Ada"' in asked


def test_the_trace_is_opentelemetrys_or_else_the_runs(
    stage: Stage, traceparents: list[str]
) -> None:
    span = trace.NonRecordingSpan(trace.SpanContext(1, 2, False, trace.TraceFlags(1)))
    with trace.use_span(span):
        run(agent_for(stage, stage.mark()))
    with agents.trace("test", trace_id=f"trace_{'a' * 32}"):
        run(agent_for(stage, stage.mark()))
    assert (traceparents[0], traceparents[-1][:35]) == (
        f"00-{1:032x}-{2:016x}-01",
        f"00-{'a' * 32}",
    )
