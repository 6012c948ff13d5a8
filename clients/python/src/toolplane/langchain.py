"""An agent's tools for LangChain and LangGraph."""

import re
import uuid
from collections.abc import Coroutine
from contextlib import suppress
from itertools import count
from typing import Any, Unpack, overload

from langchain_core.callbacks import AsyncCallbackManagerForToolRun, CallbackManagerForToolRun
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool
from langgraph.config import get_stream_writer
from langgraph.types import interrupt

from toolplane._adapting import AdapterOptions, Caller, in_style_of
from toolplane._blocking import Toolplane
from toolplane._calls import ToolCall
from toolplane._client import AsyncToolplane
from toolplane._files import View
from toolplane._portal import block_on
from toolplane._wire import as_json
from toolplane.generated.messages import CallContext, CallResult, ListedTool

__all__ = ["langchain_tools"]

ANSWERED_COUNT_MAX = 10_000
DECISIONS = ["approve", "reject"]
NOT_SHOWN = "[Its images are not shown: this model's API takes none from a tool.]"


@overload
def langchain_tools(
    plane: Toolplane, context: CallContext, **options: Unpack[AdapterOptions]
) -> list[BaseTool]: ...
@overload
def langchain_tools(
    plane: AsyncToolplane, context: CallContext, **options: Unpack[AdapterOptions]
) -> Coroutine[Any, Any, list[BaseTool]]: ...
def langchain_tools(
    plane: Toolplane | AsyncToolplane, context: CallContext, **options: Unpack[AdapterOptions]
) -> list[BaseTool] | Coroutine[Any, Any, list[BaseTool]]:
    """The tools that this caller may use. With either client they serve `invoke` and `ainvoke`.

    In a graph with a checkpointer, a held call is an interrupt. Anywhere else it is waited for.
    """

    async def load(client: AsyncToolplane) -> list[BaseTool]:
        caller = Caller(client, context, **options)
        listed = await client.list_tools(context, traceparent=caller.trace)
        return [_Tool(caller, tool) for tool in listed]

    return in_style_of(plane, load)


class _Tool(BaseTool):
    def __init__(self, caller: Caller, tool: ListedTool) -> None:
        schema = {"properties": {}, **tool.parameters}
        super().__init__(name=tool.name, description=tool.description, args_schema=schema)
        self._caller = caller
        self._answered: dict[tuple[object, str], None] = {}

    def _to_args_and_kwargs(
        self, tool_input: str | dict[str, Any], tool_call_id: str | None
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Keeps the arguments whole, so that none is taken for one of LangChain's own."""
        return (tool_input, tool_call_id), {}

    def _run(
        self,
        args: dict[str, Any] | str,
        model_id: str | None,
        run_manager: CallbackManagerForToolRun,
    ) -> object:
        return block_on(self._arun(args, model_id, run_manager))

    async def _arun(
        self,
        args: dict[str, Any] | str,
        model_id: str | None,
        run_manager: CallbackManagerForToolRun | AsyncCallbackManagerForToolRun,
    ) -> object:
        graph = ensure_config().get("configurable", {})
        attempt = _attempt_at_node(graph) or run_manager.parent_run_id
        call_id = self._id_for(graph, attempt, model_id, args)
        result = await self._see_through(call_id, args, graph)
        is_blind = bool(result.media) and not _takes_images(graph)
        view = View(result.for_llm, []) if is_blind else await self._caller.view(result)
        # Whoever tries again after an unknown outcome must ask about the same call.
        if not (result.error and result.error.code == "outcome_unknown"):
            self._answered[attempt, call_id] = None
        if len(self._answered) > ANSWERED_COUNT_MAX:
            del self._answered[next(iter(self._answered))]

        text = view.text
        if is_blind and any(media.mime_type.startswith("image/") for media in result.media):
            text += f"\n{NOT_SHOWN}"
        images = [
            {"type": "image", "base64": i.data, "mime_type": i.mime_type} for i in view.images
        ]
        content: Any = [{"type": "text", "text": text}, *images] if images else text
        if model_id is None:
            return content
        return ToolMessage(
            content,
            tool_call_id=model_id,
            name=self.name,
            status="error" if result.is_error else "success",
            artifact=as_json(result),
        )

    def _id_for(
        self, graph: dict[str, Any], attempt: object, model_id: str | None, args: object
    ) -> str:
        """A graph's task has the same name when it is retried or resumed, and no other has it.

        A node may ask the model many times, so a repeat within one attempt at it is a new call.
        """
        task = graph.get("checkpoint_ns")
        if not (task or self._caller.context.get("turn_id")):
            return str(uuid.uuid4())
        parts = (graph.get("thread_id"), task, model_id, self.name, args)
        ids = (self._caller.id_for(*parts, repeats) for repeats in count())
        return next(call_id for call_id in ids if (attempt, call_id) not in self._answered)

    async def _see_through(
        self, call_id: str, args: dict[str, Any] | str, graph: dict[str, Any]
    ) -> CallResult:
        caller, call = self._caller, ToolCall(self.name, args, call_id)

        def on_pending(result: CallResult) -> object:
            if "__pregel_runtime" in graph:
                get_stream_writer()({"toolplane": as_json(result)})
            return caller.on_pending and caller.on_pending(result)

        can_pause = graph.get("__pregel_checkpointer") is not None
        result = await caller.send(call, wait=not can_pause, on_pending=on_pending)
        if result.state != "awaiting_approval":
            return result
        decision = _decision_on(call, result, graph["__pregel_scratchpad"].resume)
        if decision["type"] == "reject":
            return await caller.reject(call_id, decision.get("message"))
        # To approve here only means to go on. The call still waits for Toolplane's approver.
        return await caller.send(call, wait=True, on_pending=on_pending)


def _attempt_at_node(graph: dict[str, Any]) -> object:
    """A small object that is new each time a node is started, resumed or retried."""
    scratchpad = graph.get("__pregel_scratchpad")
    return scratchpad and (
        scratchpad.interrupt_counter,
        graph["__pregel_runtime"].execution_info.node_attempt,
    )


def _takes_images(graph: dict[str, Any]) -> bool:
    """Goes by the model's last reply, in a graph that keeps `messages`."""
    with suppress(KeyError):
        for message in reversed(graph["__pregel_read"]("messages") or []):
            if isinstance(message, AIMessage):
                about = message.response_metadata
                provider = about.get("model_provider")
                if provider == "openai":
                    # Only Chat Completions gives one.
                    return "finish_reason" not in about
                return not provider or bool(re.search("anthropic|bedrock|google", provider))
    return True


def _decision_on(call: ToolCall, held: CallResult, resumed_with: list[Any]) -> dict[str, Any]:
    """Pauses as LangChain's own middleware for approvals does, until it gets a decision.

    A node's interrupts are matched by order, which parallel calls lack. So one serves them all.
    """
    reason = held.approval.reason if held.approval else ""
    request = {
        "action_requests": [{"name": call.tool, "args": call.args, "description": reason}],
        "review_configs": [{"action_name": call.tool, "allowed_decisions": DECISIONS}],
        "call_id": held.call_id,
        "approval": as_json(held.approval),
    }
    answer = resumed_with[-1] if resumed_with else None
    while True:
        match answer:
            case {"decisions": [{"type": kind} as decision]} if kind in DECISIONS:
                return dict(decision)
        answer = interrupt(request)
