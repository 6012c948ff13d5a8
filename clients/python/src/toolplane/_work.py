"""Claims runs and deliveries, keeps their leases, and reports how they went."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Protocol, TypedDict, TypeVar

from toolplane._faults import Fault, is_transient, message_of
from toolplane._portal import call_back
from toolplane._requester import Requester
from toolplane._retry import clean_up, now_ms, pause
from toolplane.generated.messages import (
    AckDeliveryRequest,
    BeginRunRequest,
    CancelRunsRequest,
    ClaimDeliveryRequest,
    ClaimRunRequest,
    FinishRunRequest,
    LeasedDelivery,
    LeasedRun,
    RenewRunRequest,
)
from toolplane.generated.operations import Deliveries, Runs

# A claim is never abandoned for `stop`, since it may be granted unseen. This bounds the wait.
CLAIM_WAIT_MS = 2_000
FAILURE_PAUSE_MS = 1_000
RUNS_AT_ONCE = 32
# Renewing is also how a worker learns that its run was cancelled.
RENEW_MS_MAX = 3_000
FINISH_MS_MAX = 300_000
FINISH_PAUSE_MS = 500
BUSY_SESSION_MS_MAX = 600_000
BUSY_SESSION_PAUSE_MS = 250
# Trying again will not mend these.
FATAL_CODES = ("unauthenticated", "unknown_agent", "bad_request", "denied")
LOST_CODES = ("conflict", "not_found", "unauthenticated")

Item = TypeVar("Item")
RunHandler = Callable[[LeasedRun], Awaitable[str]]
DeliveryHandler = Callable[[LeasedDelivery], Awaitable[object]]


class Flag(Protocol):
    """An event of `threading` or of `asyncio`."""

    def is_set(self) -> bool: ...


class WorkOptions(TypedDict, total=False):
    agent_ids: list[str]
    """Left out: every agent that the key may act for."""
    concurrency: int
    """How many to handle at once."""
    lease_ms: int
    stop: Flag
    """Stops the claiming. What is under way is finished."""
    on_error: Callable[[Exception], object]
    """Hears of the failures that the worker outlives. Without it, they are logged."""


async def work_runs(requester: Requester, handler: RunHandler, options: WorkOptions) -> None:
    async def claim() -> LeasedRun | None:
        return (await requester.request(Runs.claim, _claim_of(options))).run

    async def handle(run: LeasedRun) -> None:
        await _hold(requester, run, handler)

    await _keep_claiming(claim, handle, options.get("concurrency", RUNS_AT_ONCE), options)


async def take_turn(
    requester: Requester, turn: BeginRunRequest, handler: RunHandler, traceparent: str | None
) -> str:
    give_up_at_ms = now_ms() + BUSY_SESSION_MS_MAX
    while now_ms() < give_up_at_ms:
        beginning = asyncio.create_task(_begin(requester, turn, traceparent))
        try:
            if run := await asyncio.shield(beginning):
                return await _hold(requester, run, handler)
        except asyncio.CancelledError:
            await clean_up(partial(_cancel_turn, requester, beginning))
            raise
        await pause(BUSY_SESSION_PAUSE_MS)
    raise Fault("conflict", "This session has been busy for ten minutes. Cancel its run.")


async def work_deliveries(
    requester: Requester, handler: DeliveryHandler, channels: list[str], options: WorkOptions
) -> None:
    async def claim() -> LeasedDelivery | None:
        request: ClaimDeliveryRequest = {**_claim_of(options), "channels": channels}
        return (await requester.request(Deliveries.claim, request)).delivery

    async def deliver(delivery: LeasedDelivery) -> None:
        ack: AckDeliveryRequest = {"delivery_id": delivery.delivery_id, "lease": delivery.lease}
        try:
            await handler(delivery)
        except Exception as error:
            await _report(error, options)
            ack["error"] = message_of(error)
        await requester.request(Deliveries.ack, ack, traceparent=delivery.traceparent, retry=True)

    await _keep_claiming(claim, deliver, options.get("concurrency", 1), options)


def _claim_of(options: WorkOptions) -> ClaimRunRequest:
    return {
        "agent_ids": options.get("agent_ids", []),
        "lease_ms": options.get("lease_ms"),
        "wait_ms": CLAIM_WAIT_MS,
    }


async def _report(error: Exception, options: WorkOptions) -> None:
    if on_error := options.get("on_error"):
        await call_back(on_error, error)
    else:
        logging.getLogger("toolplane").warning("A worker goes on after: %s", message_of(error))


async def _keep_claiming(
    claim: Callable[[], Awaitable[Item | None]],
    handle: Callable[[Item], Awaitable[None]],
    concurrency: int,
    options: WorkOptions,
) -> None:
    """Goes on claiming while it handles what it has, since one run may be waiting for the next."""
    if unknown := options.keys() - WorkOptions.__optional_keys__:
        raise TypeError(f"There is no option {min(unknown)}.")
    if concurrency < 1:
        raise ValueError("concurrency must be at least 1.")
    stop = options.get("stop", asyncio.Event())
    under_way: set[asyncio.Task[None]] = set()

    async def outlive(item: Item) -> None:
        try:
            await handle(item)
        except Exception as error:
            await _report(error, options)

    try:
        while not stop.is_set():
            under_way = {task for task in under_way if not task.done()}
            if len(under_way) >= concurrency:
                await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED)
                continue
            try:
                if item := await claim():
                    under_way.add(asyncio.create_task(outlive(item)))
            except Fault as fault:
                if fault.code in FATAL_CODES:
                    raise
                await _report(fault, options)
                await pause(FAILURE_PAUSE_MS)
    except asyncio.CancelledError:
        # Their leases lapse, and other workers take them.
        for task in under_way:
            task.cancel()
        raise
    finally:
        await asyncio.gather(*under_way, return_exceptions=True)


async def _begin(
    requester: Requester, turn: BeginRunRequest, traceparent: str | None
) -> LeasedRun | None:
    try:
        return (await requester.request(Runs.begin, turn, traceparent=traceparent)).run
    except Fault as fault:
        if fault.code != "conflict":
            raise
        return None


async def _cancel_turn(requester: Requester, beginning: Awaitable[LeasedRun | None]) -> None:
    """If the plane cannot be told, the lease lapses."""
    with suppress(Fault):
        if run := await beginning:
            await requester.request(
                Runs.cancel,
                CancelRunsRequest(run_id=run.run_id),
                traceparent=run.traceparent,
                retry=True,
            )


async def _hold(requester: Requester, run: LeasedRun, handler: RunHandler) -> str:
    """Raises the handler's error, or `cancelled` or `conflict` if the run was taken away."""
    working = asyncio.ensure_future(handler(run))
    renewing = asyncio.create_task(_renew_until_lost(requester, run))
    try:
        await asyncio.wait([working, renewing], return_when=asyncio.FIRST_COMPLETED)
        if renewing.done():
            raise renewing.result()
        try:
            await _finish(requester, run, {"result": working.result()})
        except Exception as error:
            if not (isinstance(error, Fault) and error.code == "conflict"):
                await _finish(requester, run, {"error": message_of(error)})
            raise
        return working.result()
    finally:
        working.cancel()
        renewing.cancel()
        await asyncio.gather(working, renewing, return_exceptions=True)


async def _renew_until_lost(requester: Requester, run: LeasedRun) -> Fault:
    lease: RenewRunRequest = {"run_id": run.run_id, "lease": run.lease}
    while True:
        await pause(min(run.lease_ms / 3, RENEW_MS_MAX))
        try:
            renewal = await requester.request(
                Runs.renew, lease, traceparent=run.traceparent, timeout_ms=run.lease_ms / 3
            )
            if renewal.cancelled:
                return Fault("cancelled", "The run was cancelled.")
        except Exception as error:
            # A plane that is out of reach has not taken the run away, so work goes on meanwhile.
            if isinstance(error, Fault) and error.code in LOST_CODES:
                return error


async def _finish(requester: Requester, run: LeasedRun, outcome: FinishRunRequest) -> None:
    request: FinishRunRequest = {**outcome, "run_id": run.run_id, "lease": run.lease}
    give_up_at_ms = now_ms() + FINISH_MS_MAX
    while True:
        try:
            await requester.request(Runs.finish, request, traceparent=run.traceparent)
            return
        except Fault as fault:
            may_pass = is_transient(fault.code) or fault.code == "timeout"
            if not may_pass or now_ms() > give_up_at_ms:
                raise
        await pause(FINISH_PAUSE_MS)
