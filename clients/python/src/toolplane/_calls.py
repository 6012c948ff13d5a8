import asyncio
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, takewhile
from typing import Any, Literal, TypedDict, cast

from toolplane._faults import Fault, Silence, is_transient
from toolplane._portal import MaybeAwaitable, call_back
from toolplane._requester import Requester
from toolplane._retry import Retries, clean_up, now_ms, pause
from toolplane._wire import Operation, Reply, Request, encode, fault_of
from toolplane.generated import MESSAGE_BYTES_MAX
from toolplane.generated.messages import (
    AnswerRequest,
    BatchedCall,
    BatchRequest,
    CallContext,
    CallError,
    CallReference,
    CallRequest,
    CallResult,
    Question,
)
from toolplane.generated.operations import Calls, Tools

POLL_INTERVAL_MIN_MS = 250
CANCEL_TIMEOUT_MS = 2_000
ENVELOPE_BYTES = 64
UNDER_WAY = ("running", "awaiting_approval", "awaiting_input")


@dataclass(frozen=True)
class ToolCall:
    tool: str
    args: dict[str, Any] | str | None = None
    """An object, or a string that holds one as JSON."""
    call_id: str | None = None
    """Unique in the tenant. A fresh one is made when it is left out."""


class Answer(TypedDict, total=False):
    """`action` and a form's `content`, or `responses` for a question of several requests."""

    action: Literal["accept", "decline", "cancel"]
    content: dict[str, Any]
    responses: dict[str, Any]
    input_id: str


OnInput = Callable[[Question, str], MaybeAwaitable[Answer]]
OnPending = Callable[[CallResult], object]


class CallOptions(TypedDict, total=False):
    wait_for_approval: bool
    """Keeps waiting while a call is held. Otherwise `awaiting_approval` is returned."""
    on_input: OnInput | None
    """Puts a call's question to the person. Without it, `awaiting_input` is returned."""
    on_pending: OnPending | None
    """Hears of each result that is not final yet, with its progress or its approval."""
    traceparent: str | None
    """W3C trace context, which makes the plane's spans children of the caller's."""


class _Slot:
    def __init__(self, call: ToolCall) -> None:
        self.id = call.call_id or str(uuid.uuid4())
        self.call: BatchedCall = {"tool": call.tool, "args": call.args, "call_id": self.id}
        self.result = CallResult(call_id=self.id, state="not_started")
        self.may_have_run = False
        self.is_id_given = bool(call.call_id)

    def take(self, result: CallResult) -> None:
        self.result = result
        self.may_have_run |= result.state in UNDER_WAY

    def fail(self, fault: Fault) -> None:
        """In a finished result `overloaded` says that nothing ran, which shedding cannot know."""
        if self.may_have_run or (self.is_id_given and fault.code == "overloaded"):
            advice = "The call may have run. Check its effects before you repeat it."
            fault = Fault("outcome_unknown", f"{fault} {advice}")
        elif self.is_id_given and fault.code == "unavailable":
            doubt = "If the call was sent before, it may have run."
            fault = Fault(fault.code, f"{fault} {doubt}", fault.retry_after_ms)
        error = CallError(code=fault.code, message=str(fault), retry_after_ms=fault.retry_after_ms)
        self.result = CallResult(
            call_id=self.id, state="finished", for_llm=error.message, is_error=True, error=error
        )

    @property
    def passing_refusal(self) -> Fault | None:
        error = self.result.error
        return (
            fault_of(error)
            if error and is_transient(error.code) and not self.result.replayed
            else None
        )


@dataclass
class CallRunner:
    """Sees the calls of one `call` or `batch` through to their outcomes."""

    requester: Requester
    context: CallContext
    wait_for_approval: bool = False
    on_input: OnInput | None = None
    on_pending: OnPending | None = None
    traceparent: str | None = None

    async def run(self, calls: Sequence[ToolCall]) -> list[CallResult]:
        slots = [_Slot(call) for call in calls]
        retries = Retries(self.requester.retry)
        left = slots
        try:
            while left:
                sent_at_ms = now_ms()
                await self._send(left)
                if all(slot.result.state == "finished" for slot in left):
                    left = await _worth_retrying(left, retries)
                    continue
                left = [slot for slot in left if slot.result.state != "finished"]
                if shed := next((s.passing_refusal for s in left if not s.result.state), None):
                    if await retries.next(shed.retry_after_ms):
                        continue
                    raise shed
                if not await self._attend([s.result for s in left if s.result.state in UNDER_WAY]):
                    break
                await pause(sent_at_ms + POLL_INTERVAL_MIN_MS - now_ms())
        except asyncio.CancelledError:
            await clean_up(partial(self._cancel, left))
            raise
        except Fault as fault:
            for slot in left:
                if slot.result.state != "finished" or slot.passing_refusal:
                    slot.fail(fault)
        for slot in slots:
            if slot.may_have_run and slot.result.state == "finished" and slot.passing_refusal:
                slot.fail(slot.passing_refusal)
        return [slot.result for slot in slots]

    async def _attend(self, pending: list[CallResult]) -> bool:
        """Tells the caller of calls that are under way, and says whether to go on waiting."""
        if self.on_pending:
            for result in pending:
                await call_back(self.on_pending, result)
        if not self.wait_for_approval and any(r.state == "awaiting_approval" for r in pending):
            return False
        for result in pending:
            if not result.input:
                continue
            if not self.on_input:
                return False
            answer: Answer = await call_back(self.on_input, result.input, result.call_id)
            meant = {"call_id": result.call_id, "input_id": result.input.input_id, "wait_ms": 0}
            await self._request(Calls.answer, cast(AnswerRequest, {**answer, **meant}))
        return True

    async def _send(self, left: list[_Slot]) -> None:
        room = MESSAGE_BYTES_MAX - len(encode(self.context)) - ENVELOPE_BYTES
        slots = _leading_that_fit(left, room) if len(left) > 1 else []
        if len(slots) <= 1:
            await self._send_one(left[0])
            return
        batch: BatchRequest = {
            "calls": [slot.call for slot in slots],
            "context": self.context,
            "wait_ms": self.requester.wait_ms,
        }
        results = (await self._request(Tools.batch, batch, slots)).results
        if len(results) < len(slots):
            _doubt(slots)
            raise Silence.after(f"the reply has no result for call {len(results) + 1}")
        for slot, result in zip(slots, results, strict=False):
            slot.take(await self._fetch_whole(result) if result.truncated else result)

    async def _send_one(self, slot: _Slot) -> None:
        reference: CallReference = {"call_id": slot.id, "wait_ms": self.requester.wait_ms}
        call: CallRequest = {**slot.call, **reference, "context": self.context}
        try:
            if slot.result.state in UNDER_WAY:
                slot.take(await self._request(Calls.get, reference))
            else:
                slot.take(await self._request(Tools.call, call, [slot]))
        except Fault as fault:
            if fault.code != "too_large":
                raise
            slot.fail(fault)

    async def _fetch_whole(self, cut: CallResult) -> CallResult:
        try:
            whole = await self._request(Calls.get, CallReference(call_id=cut.call_id, wait_ms=0))
        except Fault:
            return cut
        return replace(whole, replayed=cut.replayed)

    async def _cancel(self, slots: list[_Slot]) -> None:
        references = (CallReference(call_id=slot.id, wait_ms=0) for slot in slots)
        cancel = partial(self.requester.request, Calls.cancel, traceparent=self.traceparent)
        with suppress(TimeoutError):
            async with asyncio.timeout(CANCEL_TIMEOUT_MS / 1000):
                await asyncio.gather(*map(cancel, references), return_exceptions=True)

    async def _request(
        self, operation: Operation[Request, Reply], body: Request, starts: Sequence[_Slot] = ()
    ) -> Reply:
        return await self.requester.request(
            operation,
            body,
            traceparent=self.traceparent,
            retry=True,
            on_silence=lambda: _doubt(starts),
        )


def _doubt(slots: Sequence[_Slot]) -> None:
    for slot in slots:
        slot.may_have_run = True


async def _worth_retrying(slots: list[_Slot], retries: Retries) -> list[_Slot]:
    """Only failures at the end are tried again: an earlier one would run after its successors."""
    trailing = list(takewhile(lambda slot: slot.passing_refusal, reversed(slots)))[::-1]
    refusal = trailing[0].passing_refusal if trailing else None
    return trailing if refusal and await retries.next(refusal.retry_after_ms) else []


def _leading_that_fit(slots: list[_Slot], bytes_max: int) -> list[_Slot]:
    totals = accumulate(len(encode(slot.call)) + 1 for slot in slots)
    return slots[: len(list(takewhile(lambda total: total <= bytes_max, totals)))]
