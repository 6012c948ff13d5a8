import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx

from toolplane._faults import Fault, Silence, message_of
from toolplane._wire import parse_object

TRANSFER_SECONDS_MAX = 300


def check_url(url: str) -> str:
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        parts = httpx.URL()
    if parts.scheme in ("http", "https") and parts.host and not set(url) & set("@?#"):
        return url.removesuffix("/")
    raise Fault("bad_request", "url must look like http://host:port. For NATS, give nats=Nats(…).")


class HttpTransport:
    def __init__(self, url: str, options: Mapping[str, Any]) -> None:
        self._url = url
        # With a bound, calls that wait could take every connection, and leave none to cancel them.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=32)
        transport = httpx.AsyncHTTPTransport(**{"limits": limits, **options})
        self._client = httpx.AsyncClient(transport=transport, timeout=None)

    async def send(self, subject: str, body: bytes, headers: dict[str, str]) -> dict[str, Any]:
        url = self._url + subject.removeprefix("toolplane").replace(".", "/")
        with self._as_faults():
            response = await self._client.post(
                url, content=body, headers={**headers, "Content-Type": "application/json"}
            )
        return reply_in(response)

    async def transfer(
        self, method: str, path: str, content: bytes | None, headers: dict[str, str]
    ) -> httpx.Response:
        with self._as_faults():
            async with asyncio.timeout(TRANSFER_SECONDS_MAX):
                url = self._url + path
                return await self._client.request(method, url, content=content, headers=headers)

    async def close(self) -> None:
        await self._client.aclose()

    @contextmanager
    def _as_faults(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            message = f"Toolplane cannot be reached at {self._url} ({message_of(error)})."
            raise Fault("unavailable", message) from error
        except (httpx.RequestError, OSError) as error:
            raise Silence.after(error) from error


def reply_in(response: httpx.Response) -> dict[str, Any]:
    status = response.status_code
    reply = parse_object(response.content)
    if reply is not None and (status < 300 or isinstance(reply.get("error"), dict)):
        return reply

    # What follows was written by a proxy, or by some other server.
    seen = f"{response.url} gave status {status}"
    if status >= 500 or status == 408:
        raise Silence.after(seen)
    if status == 429:
        raise Fault("overloaded", f"{seen}.")
    if status == 413:
        raise Fault("too_large", f"{seen}.")
    raise Fault("bad_request", f"{seen} and no Toolplane reply.")
