"""An agent's tools for the OpenAI Agents SDK."""

import json
import re
import uuid
import weakref
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import Any, TypedDict, Unpack, overload

from agents import (
    FunctionTool,
    RunContextWrapper,
    Tool,
    ToolOutputImage,
    ToolOutputText,
    get_current_span,
)
from agents.tool_context import ToolContext

from toolplane._adapting import AdapterOptions, Caller, current_traceparent, in_style_of
from toolplane._blocking import Toolplane
from toolplane._calls import ToolCall
from toolplane._client import AsyncToolplane
from toolplane._faults import Fault
from toolplane.generated.messages import CallContext, CallResult, ListedTool

__all__ = ["openai_agents_tools"]

# The SDK drops them in silence for Chat Completions, and a tool is not told which API is in use.
IMAGES_FOLLOW = "[Its images follow, unless your API takes none from a tool.]"

_ids_by_object: dict[int, str] = {}


@overload
def openai_agents_tools(
    plane: Toolplane, context: CallContext, **options: Unpack[AdapterOptions]
) -> list[Tool]: ...
@overload
def openai_agents_tools(
    plane: AsyncToolplane, context: CallContext, **options: Unpack[AdapterOptions]
) -> Coroutine[Any, Any, list[Tool]]: ...
def openai_agents_tools(
    plane: Toolplane | AsyncToolplane, context: CallContext, **options: Unpack[AdapterOptions]
) -> list[Tool] | Coroutine[Any, Any, list[Tool]]:
    """The tools that this caller may use. A call that policy holds interrupts the run."""
    options.setdefault("traceparent", lambda: current_traceparent() or _traceparent_of_run())

    async def load(client: AsyncToolplane) -> list[Tool]:
        caller = Caller(client, context, **options)
        listed = await client.list_tools(context, strict=True, traceparent=caller.trace)
        return [_Bridge(caller, tool.name).as_tool(tool) for tool in listed]

    return in_style_of(plane, load)


class _Notes(TypedDict):
    sent: dict[str, tuple[str, str]]
    """The model's id and ours, for each call that was sent ahead of its invocation."""
    used: list[str]
    """The ids that a named turn has used up."""


class _Bridge:
    def __init__(self, caller: Caller, name: str) -> None:
        self._caller = caller
        self._name = name

    def as_tool(self, listed: ListedTool) -> FunctionTool:
        tool = FunctionTool(
            name=listed.name,
            description=listed.description,
            params_json_schema=listed.parameters,
            strict_json_schema=False,
            on_invoke_tool=self._invoke,
            needs_approval=self._is_held,
            is_enabled=_route_rejections,
        )
        # Set afterwards, since the SDK would rewrite a schema that is in strict form already.
        tool.strict_json_schema = bool(listed.strict)
        return tool

    async def _is_held(
        self, run: RunContextWrapper[Any], args: dict[str, Any], model_id: str
    ) -> bool:
        caller = self._caller
        decision = run.is_tool_approved(self._name, model_id)
        if decision or caller.wait_for_approval or _rejects_held(run, self._name, model_id):
            return False
        try:
            check = await caller.plane.check(
                self._name, args, context=caller.context, traceparent=caller.trace
            )
        except Fault:
            # The call itself will tell the model what is wrong.
            return False
        if check.verdict != "ask" or decision is False:
            return check.verdict == "ask"
        call_id = self._take_id(run, model_id, args)
        with _notes(run, self._name) as notes:
            notes["sent"][caller.id_for(model_id, args)] = (model_id, call_id)
        result = await caller.send(ToolCall(self._name, args, call_id), wait=False)
        return result.state == "awaiting_approval"

    async def _invoke(self, run: ToolContext[Any], arguments: str) -> object:
        """The SDK's approval only means to go on. A held call waits for Toolplane's approver."""
        args: Any = arguments
        with suppress(ValueError):
            args = json.loads(arguments or "{}")
        if _rejects_held(run, self._name, run.tool_call_id):
            return await self._output_of(await self._reject(run, args))
        # The SDK's object for a call is the same when a run is resumed twice from memory.
        holder = run.tool_call or run
        if id(holder) not in _ids_by_object:
            _ids_by_object[id(holder)] = self._take_id(run, run.tool_call_id, args)
            weakref.finalize(holder, _ids_by_object.pop, id(holder))
        call = ToolCall(self._name, args, _ids_by_object[id(holder)])
        return await self._output_of(await self._caller.send(call, wait=True))

    async def _reject(self, run: ToolContext[Any], args: object) -> CallResult:
        """The note goes last, so that a run which fails here can be resumed again."""
        key = self._caller.id_for(run.tool_call_id, args)
        with _notes(run, self._name) as notes:
            _, call_id = notes["sent"].get(key, ("", key))
        result = await self._caller.reject(call_id)
        with _notes(run, self._name) as notes:
            notes["sent"].pop(key, None)
        return result

    async def _output_of(self, result: CallResult) -> object:
        view = await self._caller.view(result)
        images = [ToolOutputImage(image_url=image.url) for image in view.images]
        text = ToolOutputText(text=f"{view.text}\n{IMAGES_FOLLOW}")
        return [text, *images] if images else view.text

    def _take_id(self, run: RunContextWrapper[Any], model_id: str, args: object) -> str:
        """That of the call that was sent ahead, or else one that this run has not used."""
        caller = self._caller
        with _notes(run, self._name) as notes:
            if sent := notes["sent"].pop(caller.id_for(model_id, args), None):
                return sent[1]
            if not caller.context.get("turn_id"):
                return str(uuid.uuid4())
            parts = (run.turn_input, model_id, self._name, args)
            ids = (caller.id_for(*parts, repeats) for repeats in count())
            notes["used"].append(next(each for each in ids if each not in notes["used"]))
            return notes["used"][-1]


@contextmanager
def _notes(run: RunContextWrapper[Any], tool: str) -> Iterator[_Notes]:
    """Kept among the run's approvals, the one place that a tool reaches and `to_json` saves."""
    record = run._get_or_create_approval_entry(f"toolplane:{tool}")
    saved = record.approved
    notes: _Notes = (
        json.loads(saved[0]) if isinstance(saved, list) and saved else {"sent": {}, "used": []}
    )
    yield notes
    record.approved = [json.dumps(notes)] if any(notes.values()) else []


def _route_rejections(run: RunContextWrapper[Any], _agent: object) -> bool:
    """The SDK answers a rejection itself, though an approver may have run the call.

    No hook comes before that, so the rejection of a held call is let through to its tool, which
    cancels it and gives the true outcome. Every run, new or restored, asks if a tool is enabled.
    """
    vars(run)["get_approval_status"] = partial(_status_of, run)
    return True


def _status_of(run: RunContextWrapper[Any], tool: str, model_id: str, **more: Any) -> bool | None:
    status = type(run).get_approval_status(run, tool, model_id, **more)
    return _rejects_held(run, tool, model_id) or status


def _rejects_held(run: RunContextWrapper[Any], tool: str, model_id: str) -> bool:
    if run.is_tool_approved(tool, model_id) is not False:
        return False
    with _notes(run, tool) as notes:
        return any(sent[0] == model_id for sent in notes["sent"].values())


def _traceparent_of_run() -> str | None:
    """The SDK's ids of spans are longer than W3C's. With its tracing off, it has none."""
    span = get_current_span()
    ids = span and re.fullmatch(
        r"trace_([0-9a-f]{32}) span_([0-9a-f]{16}).*", f"{span.trace_id} {span.span_id}"
    )
    return f"00-{ids[1]}-{ids[2]}-01" if ids else None
