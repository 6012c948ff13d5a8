import asyncio
import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from toolplane._faults import Fault, Silence, is_transient
from toolplane._http import HttpTransport, check_url
from toolplane._nats import Nats, NatsTransport
from toolplane._portal import MaybeAwaitable
from toolplane._retry import Retries, RetryPolicy
from toolplane._wire import Operation, Reply, Request, encode, read_reply
from toolplane.generated import MESSAGE_BYTES_MAX

# Under the 30 s after which many proxies close a quiet request.
WAIT_DEFAULT_MS = 20_000
WAIT_MAX_MS = 60_000
TIMEOUT_DEFAULT_MS = 10_000

Key = str | Callable[[], MaybeAwaitable[str]]
Transport = TypeVar("Transport", HttpTransport, NatsTransport)


@dataclass(repr=False)
class Requester:
    """One request and its reply, on either transport."""

    url: str | None
    key: Key
    nats: Nats | None = None
    tenant: str | None = None
    wait_ms: int = WAIT_DEFAULT_MS
    timeout_ms: float = TIMEOUT_DEFAULT_MS
    retry: RetryPolicy = field(default_factory=RetryPolicy)
    http_options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (self.url or self.nats):
            raise Fault("bad_request", "Give url (for HTTP), nats, or both.")
        if not (isinstance(self.wait_ms, int) and 0 <= self.wait_ms <= WAIT_MAX_MS):
            raise Fault("bad_request", f"wait_ms must be a whole number from 0 to {WAIT_MAX_MS}.")
        if not callable(self.key):
            _header_value("key", self.key)
        self.url = self.url and check_url(self.url)
        self.tenant = self.tenant and _header_value("tenant", self.tenant)
        self._transports: dict[tuple[asyncio.AbstractEventLoop, type], Any] = {}

    async def request(
        self,
        operation: Operation[Request, Reply],
        body: Request,
        *,
        traceparent: str | None = None,
        retry: bool = False,
        timeout_ms: float | None = None,
        on_silence: Callable[[], None] | None = None,
    ) -> Reply:
        payload = encode(body)
        if len(payload) > MESSAGE_BYTES_MAX:
            sizes = f"{len(payload)} bytes and the limit is {MESSAGE_BYTES_MAX}"
            raise Fault("too_large", f"The request is {sizes}. Send it in parts.")
        limit_ms = (timeout_ms or self.timeout_ms) + (cast(int, body.get("wait_ms")) or 0)

        async def send(headers: dict[str, str]) -> Reply:
            try:
                async with asyncio.timeout(limit_ms / 1000):
                    reply = await self._transport().send(operation.subject, payload, headers)
            except TimeoutError:
                raise Silence.after(f"no reply in {limit_ms:.0f} ms") from None
            return read_reply(operation.reply, reply)

        return await self.attempt(send, traceparent, retry=retry, on_silence=on_silence)

    async def attempt(
        self,
        send: Callable[[dict[str, str]], Awaitable[Reply]],
        traceparent: str | None,
        *,
        retry: bool,
        on_silence: Callable[[], None] | None = None,
    ) -> Reply:
        retries = Retries(self.retry)
        silence: Silence | None = None
        while True:
            headers = await self._headers(traceparent)
            try:
                return await send(headers)
            except Fault as fault:
                if isinstance(fault, Silence):
                    silence = fault
                    if on_silence:
                        on_silence()
                if not (retry and is_transient(fault.code)):
                    raise
                if await retries.next(fault.retry_after_ms):
                    continue
                # A later refusal to start says nothing about the attempt that went unanswered.
                if silence and silence is not fault:
                    raise silence from fault
                raise

    def http(self) -> HttpTransport:
        if not (url := self.url):
            raise Fault("bad_request", "Files travel over HTTP. Give a url beside nats.")
        return self._opened(HttpTransport, lambda: HttpTransport(url, self.http_options))

    async def close(self) -> None:
        for kind in (HttpTransport, NatsTransport):
            if transport := self._transports.pop((asyncio.get_running_loop(), kind), None):
                await transport.close()

    def _transport(self) -> HttpTransport | NatsTransport:
        if nats := self.nats:
            return self._opened(NatsTransport, lambda: NatsTransport(nats))
        return self.http()

    def _opened(self, kind: type[Transport], make: Callable[[], Transport]) -> Transport:
        """A connection belongs to one event loop, and a client may be used from several."""
        place = (asyncio.get_running_loop(), kind)
        if place not in self._transports:
            for other in list(self._transports):
                if other[0].is_closed():
                    self._transports.pop(other, None)
            self._transports[place] = make()
        return cast(Transport, self._transports[place])

    async def _headers(self, traceparent: str | None) -> dict[str, str]:
        """Made for each attempt, since a token may have been replaced meanwhile."""
        headers = {"Authorization": f"Bearer {_header_value('key', await self._current_key())}"}
        if self.tenant:
            headers["Toolplane-Tenant"] = self.tenant
        if traceparent:
            headers["traceparent"] = _header_value("traceparent", traceparent)
        return headers

    async def _current_key(self) -> object:
        if not callable(self.key):
            return self.key
        # A plain function may read a file or ask a server, which must not stop the event loop.
        is_async = inspect.iscoroutinefunction(self.key)
        given = self.key() if is_async else await asyncio.to_thread(self.key)
        key = await given if inspect.isawaitable(given) else given
        return key.strip() if isinstance(key, str) else key


def _header_value(name: str, value: object) -> str:
    """The bound leaves room for a JWT that lists many groups."""
    if isinstance(value, str) and re.fullmatch(r"[!-~]{1,16384}", value):
        return value
    raise Fault("bad_request", f"{name} must be 1 to 16,384 visible ASCII characters.")
