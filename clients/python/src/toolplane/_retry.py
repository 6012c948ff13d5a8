import asyncio
import random
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class RetryPolicy:
    attempts_max: int = 8
    """How many times one request may be sent."""
    window_ms: float = 60_000
    """No attempt starts later than this after the first failure."""
    pause_ms: float = 200
    """The first pause. Each later one is twice as long, up to `pause_max_ms`."""
    pause_max_ms: float = 5_000


class Retries:
    """The attempts that are left for one request."""

    def __init__(self, policy: RetryPolicy) -> None:
        self._policy = policy
        self._failures = 0
        self._backoff_ms = min(policy.pause_ms, policy.pause_max_ms)
        self._ends_at_ms = 0.0

    async def next(self, retry_after_ms: int | None) -> bool:
        """Pauses before another attempt, or says at once that there will be none."""
        wait_ms = (retry_after_ms or 0) + self._backoff_ms * random.uniform(0.5, 1)
        self._backoff_ms = min(self._backoff_ms * 2, self._policy.pause_max_ms)
        self._ends_at_ms = self._ends_at_ms or now_ms() + self._policy.window_ms
        self._failures += 1
        if self._failures >= self._policy.attempts_max or now_ms() + wait_ms > self._ends_at_ms:
            return False
        await pause(wait_ms)
        return True


def now_ms() -> float:
    return time.monotonic() * 1000


async def pause(duration_ms: float) -> None:
    await asyncio.sleep(duration_ms / 1000)


async def clean_up(work: Callable[[], Coroutine[Any, Any, object]]) -> None:
    """Sees work through for a task that was cancelled, though it may be cancelled again.

    The work gets a second try, since the end of `asyncio.run` cancels every task once more.
    """
    for _ in range(2):
        task = asyncio.create_task(work())
        while not task.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([task])
        if not task.cancelled():
            task.result()
            return
