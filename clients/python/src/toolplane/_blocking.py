"""The client for code that blocks. It holds no logic: each method waits for its twin."""

import threading
from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, Unpack

from toolplane._client import AsyncToolplane, ConnectOptions
from toolplane._portal import Value, block_on, run_handler
from toolplane._requester import Key
from toolplane._work import WorkOptions
from toolplane.generated.messages import CallContext, LeasedDelivery, LeasedRun

Params = ParamSpec("Params")
RunHandler = Callable[[LeasedRun, threading.Event], str]


def _blocking(
    method: Callable[Concatenate[AsyncToolplane, Params], Coroutine[Any, Any, Value]],
) -> Callable[Concatenate["Toolplane", Params], Value]:
    @wraps(method)
    def blocking(self: "Toolplane", /, *args: Params.args, **kwargs: Params.kwargs) -> Value:
        return block_on(method(self.aio, *args, **kwargs))

    return blocking


class Toolplane:
    """The client for code that blocks, with the options and methods of `AsyncToolplane`.

    Threads may share one. Callbacks run in the calling thread, and Ctrl-C cancels a call.
    """

    aio: AsyncToolplane
    """The same client, for asyncio."""

    def __init__(
        self, url: str | None = None, *, key: Key, **options: Unpack[ConnectOptions]
    ) -> None:
        self.aio = AsyncToolplane(url, key=key, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    close = _blocking(AsyncToolplane.close)
    list_tools = _blocking(AsyncToolplane.list_tools)
    call = _blocking(AsyncToolplane.call)
    batch = _blocking(AsyncToolplane.batch)
    check = _blocking(AsyncToolplane.check)
    get_call = _blocking(AsyncToolplane.get_call)
    answer_call = _blocking(AsyncToolplane.answer_call)
    cancel_call = _blocking(AsyncToolplane.cancel_call)
    upload = _blocking(AsyncToolplane.upload)
    download = _blocking(AsyncToolplane.download)
    view = _blocking(AsyncToolplane.view)
    prompt_files = _blocking(AsyncToolplane.prompt_files)
    list_checkpoints = _blocking(AsyncToolplane.list_checkpoints)
    restore = _blocking(AsyncToolplane.restore)
    append_session = _blocking(AsyncToolplane.append_session)
    request = _blocking(AsyncToolplane.request)

    def work_runs(self, handler: RunHandler, **options: Unpack[WorkOptions]) -> None:
        """Claims runs, and handles each in a thread of its own.

        Once a run is taken away, its handler's event is set and its requests raise `cancelled`.
        """
        block_on(
            self.aio.work_runs(
                lambda run: run_handler(partial(handler, run), own_thread=True), **options
            )
        )

    def take_turn(
        self,
        context: CallContext,
        handler: RunHandler,
        *,
        lease_ms: int | None = None,
        traceparent: str | None = None,
    ) -> str:
        """Does a turn of the loop's own as a run, in this thread, once its session is free."""

        async def handle(run: LeasedRun) -> str:
            return await run_handler(partial(handler, run), own_thread=False)

        return block_on(
            self.aio.take_turn(context, handle, lease_ms=lease_ms, traceparent=traceparent)
        )

    def work_deliveries(
        self,
        handler: Callable[[LeasedDelivery], object],
        *,
        channels: list[str] | None = None,
        **options: Unpack[WorkOptions],
    ) -> None:
        """Claims and acknowledges messages for chats. One whose handler raises is offered again."""

        async def handle(delivery: LeasedDelivery) -> None:
            await run_handler(lambda _: handler(delivery), own_thread=True)

        block_on(self.aio.work_deliveries(handle, channels=channels, **options))
