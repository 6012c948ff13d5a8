"""What the adapters to agent frameworks share."""

import hashlib
import json
import sys
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from toolplane._blocking import Toolplane
from toolplane._calls import Answer, OnInput, OnPending, ToolCall
from toolplane._client import AsyncToolplane
from toolplane._faults import Fault
from toolplane._files import View
from toolplane._portal import Value, block_on
from toolplane.generated.messages import CallContext, CallResult, Question

FORGOTTEN = "Toolplane knows no held call for this approval. If there was one, it may have run."


class AdapterOptions(TypedDict, total=False):
    images: bool
    """False gives the model only the paths of images."""
    on_input: OnInput
    """Puts a call's question to the person. Without it, questions are declined."""
    on_pending: OnPending
    """Hears of each result that is not final yet, with its progress or its approval."""
    traceparent: str | Callable[[], str | None]
    """Left out: that of OpenTelemetry's current span, if there is one."""
    wait_for_approval: bool
    """Waits for an approver inside the tool, and never pauses the framework's run."""


def _decline(question: Question, _call_id: str) -> Answer:
    if len(question.requests) > 1:
        return {"responses": {key: {"action": "decline"} for key in question.requests}}
    return {"action": "decline"}


def current_traceparent() -> str | None:
    """A program that has not loaded OpenTelemetry has no span, so this never loads it."""
    trace = sys.modules.get("opentelemetry.trace")
    span = trace and trace.get_current_span().get_span_context()
    if not (span and span.is_valid):
        return None
    return f"00-{span.trace_id:032x}-{span.span_id:016x}-{span.trace_flags:02x}"


@dataclass
class Caller:
    """Makes the calls of one agent and user for a framework."""

    plane: AsyncToolplane
    context: CallContext
    images: bool = True
    on_input: OnInput = _decline
    on_pending: OnPending | None = None
    traceparent: str | Callable[[], str | None] = current_traceparent
    wait_for_approval: bool = False

    @property
    def trace(self) -> str | None:
        return self.traceparent() if callable(self.traceparent) else self.traceparent

    def id_for(self, *parts: object) -> str:
        """The same parts give the same id to this caller, and to no other."""
        names = ("agent_id", "user_id", "session_key", "run_id", "turn_id")
        named = [*(self.context.get(name) or "" for name in names), *parts]
        return hashlib.sha256(json.dumps(named, sort_keys=True, default=str).encode()).hexdigest()

    async def send(
        self, call: ToolCall, *, wait: bool, on_pending: OnPending | None = None
    ) -> CallResult:
        [result] = await self.plane.batch(
            [call],
            self.context,
            wait_for_approval=wait or self.wait_for_approval,
            on_input=self.on_input,
            on_pending=on_pending or self.on_pending,
            traceparent=self.trace,
        )
        return result

    async def reject(self, call_id: str, remark: str | None = None) -> CallResult:
        """An approver may have come first, so only the plane can tell the model whether it ran."""
        try:
            result = await self.plane.cancel_call(call_id, traceparent=self.trace)
            is_late = not result.error or result.error.code != "cancelled"
        except Fault as fault:
            if fault.code != "not_found":
                raise
            result = CallResult(call_id=call_id, state="finished", is_error=True, for_llm=FORGOTTEN)
            is_late = False
        note = f"The user rejected this call{' only after it had ended' if is_late else ''}."
        said = f" They said: {remark}" if remark else ""
        return replace(result, for_llm=f"{result.for_llm}\n{note}{said}")

    async def view(self, result: CallResult) -> View:
        if not self.images:
            return View(result.for_llm, [])
        return await self.plane.view(result, self.context, traceparent=self.trace)


def in_style_of(
    plane: Toolplane | AsyncToolplane, work: Callable[[AsyncToolplane], Coroutine[Any, Any, Value]]
) -> Value | Coroutine[Any, Any, Value]:
    """Blocks for a client that blocks, and is to be awaited for one that does not."""
    return block_on(work(plane.aio)) if isinstance(plane, Toolplane) else work(plane)
