"""Request and reply over NATS, which is all of its protocol that a caller needs."""

import asyncio
import json
import random
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from ssl import SSLContext, create_default_context
from typing import Any
from urllib.parse import SplitResult, urlsplit

from toolplane._faults import Fault, Silence, message_of
from toolplane._wire import encode, parse_object

PORT_DEFAULT = 4222
CONNECT_SECONDS_MAX = 4
REFUSAL = "(authorization|permissions) violation|authentication (expired|revoked)"


@dataclass(frozen=True)
class Nats:
    """Where NATS is, and how to log in. With no `user` or `token`, the key is the token."""

    servers: str | Sequence[str]
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    tls: SSLContext | None = None
    """Insists on TLS, as an address that starts with tls:// does."""

    def __post_init__(self) -> None:
        if not _addresses_of(self):
            raise Fault("bad_request", "servers must name at least one server.")


def _addresses_of(options: Nats) -> list[SplitResult]:
    servers = options.servers.split(",") if isinstance(options.servers, str) else options.servers
    if not all(
        re.fullmatch(r"((nats|tls)://)?([\w.-]+|\[[\w:.]+])(:\d{1,5})?", s) for s in servers
    ):
        raise Fault("bad_request", "Each of servers must look like nats://host:port.")
    return [urlsplit(server if "://" in server else f"nats://{server}") for server in servers]


class NatsTransport:
    """Connects at the first request, and again at the first one after a connection is lost."""

    def __init__(self, options: Nats) -> None:
        self._options = options
        self._connection: _Connection | None = None
        self._connecting = asyncio.Lock()

    async def send(self, subject: str, body: bytes, headers: dict[str, str]) -> dict[str, Any]:
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", subject, re.ASCII):
            raise Fault("bad_request", f"{subject!r} is not a subject.")
        async with self._connecting:
            if not (self._connection and self._connection.is_open):
                key = headers["Authorization"].removeprefix("Bearer ")
                self._connection = await self._connect(key)
        reply = parse_object(await self._connection.request(subject, body, headers))
        if reply is None:
            raise Silence.after("the reply is not a JSON object")
        return reply

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _connect(self, key: str) -> "_Connection":
        addresses = _addresses_of(self._options)
        for address in random.sample(addresses, len(addresses)):
            try:
                async with asyncio.timeout(CONNECT_SECONDS_MAX):
                    return await _log_in(address, self._options, key)
            except (OSError, ValueError) as error:
                cause = message_of(error)
        is_refused = bool(re.search(REFUSAL, cause, re.I))
        # A key's login is also refused while no gateway runs, which a client must outlast.
        if self._connection and not self._options.user:
            is_refused = False
        message = f"Could not connect to NATS: {cause}."
        raise Fault("unauthenticated" if is_refused else "unavailable", message)


async def _log_in(address: SplitResult, options: Nats, key: str) -> "_Connection":
    host = address.hostname
    reader, writer = await asyncio.open_connection(host, address.port or PORT_DEFAULT)
    try:
        greeting = await reader.readline()
        if not greeting.startswith(b"INFO {"):
            raise ConnectionError(f"{address.netloc} is not a NATS server")
        server = json.loads(greeting.removeprefix(b"INFO"))
        if options.tls or address.scheme == "tls" or server.get("tls_required"):
            await writer.start_tls(options.tls or create_default_context(), server_hostname=host)
        login = (
            {"user": options.user, "pass": options.password}
            if options.user
            else {"auth_token": options.token or key}
        )
        features = {"verbose": False, "headers": True, "no_responders": True}
        hello = encode({"name": "toolplane-client", **features, **login})
        inbox = f"_INBOX.{uuid.uuid4().hex}"
        # Before the PING, so that a login which could hear no reply sends no request.
        writer.write(b"CONNECT %b\r\nSUB %b.* 1\r\nPING\r\n" % (hello, inbox.encode()))
        while (line := await reader.readline()) != b"PONG\r\n":
            if not line or line.startswith(b"-ERR"):
                raise ConnectionError(line[4:].decode().strip(" '\r\n") or "it hung up")
            if line == b"PING\r\n":
                writer.write(b"PONG\r\n")
            elif line.startswith(b"INFO {"):
                server |= json.loads(line.removeprefix(b"INFO"))
        return _Connection(reader, writer, inbox, server["max_payload"])
    except BaseException:
        writer.transport.abort()
        raise


class _Connection:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        inbox: str,
        payload_bytes_max: int,
    ) -> None:
        self._writer = writer
        self._payload_bytes_max = payload_bytes_max
        self._inbox = inbox
        self._waiting: dict[str, tuple[str, asyncio.Future[bytes | Fault]]] = {}
        self._unanswered_ping: asyncio.TimerHandle | None = None
        self._reading = asyncio.create_task(self._read(reader))

    @property
    def is_open(self) -> bool:
        return not self._writer.is_closing()

    async def request(self, subject: str, body: bytes, headers: dict[str, str]) -> bytes:
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"NATS/1.0\r\n{lines}\r\n".encode()
        size = len(head) + len(body)
        if size > self._payload_bytes_max:
            raise Fault("too_large", "The request is larger than the NATS server's max_payload.")
        inbox = f"{self._inbox}.{uuid.uuid4().hex}"
        replied: asyncio.Future[bytes | Fault] = asyncio.get_running_loop().create_future()
        self._waiting[inbox] = (subject, replied)
        command = f"HPUB {subject} {inbox} {len(head)} {size}\r\n".encode()
        self._writer.write(command + head + body + b"\r\n")
        try:
            reply = await replied
        except asyncio.CancelledError:
            self._probe()
            raise
        finally:
            del self._waiting[inbox]
        if isinstance(reply, Fault):
            raise reply
        return reply

    async def close(self) -> None:
        self._writer.transport.abort()
        await asyncio.wait([self._reading])

    def _probe(self) -> None:
        """A request that got no reply may be the only sign that the server has vanished."""
        if self.is_open and not self._unanswered_ping:
            self._writer.write(b"PING\r\n")
            hang_up = self._writer.transport.abort
            self._unanswered_ping = asyncio.get_running_loop().call_later(
                CONNECT_SECONDS_MAX, hang_up
            )

    async def _read(self, reader: asyncio.StreamReader) -> None:
        cause: object = "the NATS connection was closed"
        try:
            while line := await reader.readline():
                await self._handle(line.decode(), reader)
        except (OSError, EOFError, ValueError) as error:
            cause = error
        finally:
            self._writer.transport.abort()
            for inbox in self._waiting:
                self._settle(inbox, Silence.after(cause))

    async def _handle(self, line: str, reader: asyncio.StreamReader) -> None:
        match line.split():
            case ["MSG", inbox, *_, size]:
                self._settle(inbox, await reader.readexactly(int(size) + 2))
            case ["HMSG", inbox, *_, head_size, size]:
                message = await reader.readexactly(int(size) + 2)
                if message.startswith(b"NATS/1.0 503"):
                    self._settle(
                        inbox,
                        Fault("unavailable", "Nothing answers on NATS. Is Toolplane running?"),
                    )
                else:
                    self._settle(inbox, message[int(head_size) :])
            case ["INFO", *_]:
                # The limit of the account comes only after the login.
                news = json.loads(line.removeprefix("INFO"))
                self._payload_bytes_max = news.get("max_payload", self._payload_bytes_max)
            case ["PING"]:
                self._writer.write(b"PONG\r\n")
            case ["PONG"] if self._unanswered_ping:
                self._unanswered_ping.cancel()
                self._unanswered_ping = None
            case ["-ERR", "'Permissions", *_]:
                for inbox, (subject, _) in self._waiting.items():
                    if f'"{subject}"' in line:
                        self._settle(
                            inbox,
                            Fault("unauthenticated", f"This NATS user may not use {subject}."),
                        )
            case ["-ERR", *words]:
                raise ConnectionError(" ".join(words).strip("'"))

    def _settle(self, inbox: str, reply: bytes | Fault) -> None:
        _, replied = self._waiting.get(inbox, ("", None))
        if replied and not replied.done():
            replied.set_result(reply)
