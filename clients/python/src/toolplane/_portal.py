"""Lets code that blocks use the asynchronous client, on one event loop in the background."""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeAlias, TypeVar

from toolplane._faults import Fault

Value = TypeVar("Value")
MaybeAwaitable: TypeAlias = Value | Awaitable[Value]

LOOP_THREAD_NAME = "toolplane-loop"

_loops: dict[int, asyncio.AbstractEventLoop] = {}
_blocked_thread: ContextVar["SimpleQueue[_Job[Any] | None] | None"] = ContextVar("blocked_thread")
_handler_ended: ContextVar[asyncio.Future[None]] = ContextVar("handler_ended")


class _Job(Future[Value]):
    def __init__(self, work: Callable[[], Value]) -> None:
        super().__init__()
        self._work = work

    def run(self) -> None:
        if self.set_running_or_notify_cancel():
            try:
                self.set_result(self._work())
            except Exception as error:
                self.set_exception(error)

    def run_alone(self) -> None:
        try:
            self.run()
        finally:
            self.abandon()

    def abandon(self) -> None:
        """Ends a job that was left by something other than an Exception, such as Ctrl-C."""
        with suppress(InvalidStateError):
            self.set_exception(InterruptedError("It was interrupted."))


def _background_loop() -> asyncio.AbstractEventLoop:
    """One for each process, since a fork does not inherit the thread."""
    if os.getpid() not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(os.getpid(), loop) is loop:
            threading.Thread(target=loop.run_forever, name=LOOP_THREAD_NAME, daemon=True).start()
        else:
            loop.close()
    return _loops[os.getpid()]


def block_on(work: Coroutine[Any, Any, Value]) -> Value:
    """Waits for the work, and runs its callbacks meanwhile. Ctrl-C cancels it."""
    if threading.current_thread().name == LOOP_THREAD_NAME:
        work.close()
        raise RuntimeError("An async callback cannot use the client that blocks. Await its aio.")
    loop = _background_loop()
    jobs: SimpleQueue[_Job[Any] | None] = SimpleQueue()
    started: Future[asyncio.Task[Value]] = Future()

    def start() -> None:
        _blocked_thread.set(jobs)
        task = loop.create_task(_until_handler_ends(work))
        task.add_done_callback(lambda _: jobs.put(None))
        started.set_result(task)

    job = None
    loop.call_soon_threadsafe(start)
    try:
        while job := jobs.get():
            job.run()
    except BaseException:
        loop.call_soon_threadsafe(lambda: started.result().cancel())
        if job:
            job.abandon()
        # The task tells the plane first. A second Ctrl-C does not wait for that.
        while not started.result().done() and (job := jobs.get()):
            job.run()
        raise
    if started.result().cancelled():
        raise Fault("cancelled", "The work that this belongs to was cancelled.")
    return started.result().result()


async def _until_handler_ends(work: Coroutine[Any, Any, Value]) -> Value:
    ended, task = _handler_ended.get(None), asyncio.current_task()
    if ended is None or task is None:
        return await work
    if ended.done():
        work.close()
        raise asyncio.CancelledError

    def cancel(_: object) -> None:
        task.cancel()

    ended.add_done_callback(cancel)
    try:
        return await work
    finally:
        ended.remove_done_callback(cancel)


async def call_back(callback: Callable[..., MaybeAwaitable[Value]], *args: object) -> Value:
    """A blocking caller's callback runs in that caller's thread, where it too may block."""
    if jobs := _blocked_thread.get(None):
        job = _Job(partial(callback, *args))
        jobs.put(job)
        value = await asyncio.wrap_future(job)
    else:
        value = callback(*args)
    return await value if inspect.isawaitable(value) else value


async def run_handler(handler: Callable[[threading.Event], Value], *, own_thread: bool) -> Value:
    """Runs a handler that blocks. Cancelling sets its event, and ends its requests."""
    cancelled = threading.Event()
    ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    context = copy_context()
    context.run(_handler_ended.set, ended)
    context.run(_blocked_thread.set, None)
    job: _Job[Value] = _Job(lambda: context.run(handler, cancelled))
    if not own_thread and (jobs := _blocked_thread.get()):
        jobs.put(job)
    else:
        threading.Thread(target=job.run_alone, name="toolplane-handler", daemon=True).start()
    returned = asyncio.wrap_future(job)
    try:
        return await asyncio.shield(returned)
    except asyncio.CancelledError:
        cancelled.set()
        ended.set_result(None)
        job.cancel()
        await asyncio.gather(returned, return_exceptions=True)
        raise
