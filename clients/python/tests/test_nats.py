"""The client's own NATS: against a real server, and a scripted one for what that never does."""

import asyncio
import json
import os
import re
import ssl
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from toolplane import Fault, Nats
from toolplane._faults import Silence
from toolplane._nats import NatsTransport

HEADERS = {"Authorization": "Bearer key"}
PASSWORD = 'a "b"\\ é'
Script = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


@pytest.fixture(scope="module")
def secure(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[str, ssl.SSLContext]]:
    """A server with TLS, a small max_payload, no responder, and users with fewer rights."""
    folder = tmp_path_factory.mktemp("nats")
    making = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=nats -addext"
    openssl = Path(sys.executable).with_name("openssl")
    words = [openssl, *making.split(), "subjectAltName=IP:127.0.0.1"]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    rights = {"free": {}, "mute": {"publish": {"deny": ">"}}, "deaf": {"subscribe": {"deny": ">"}}}
    users = [{"user": u, "password": PASSWORD, "permissions": p} for u, p in rights.items()]
    config = {
        "listen": "127.0.0.1:-1",
        "max_payload": 1024,
        "tls": {"cert_file": "cert", "key_file": "key", "timeout": 60},
        "authorization": {"users": users, "timeout": 60},
    }
    (folder / "conf").write_text(json.dumps(config, ensure_ascii=False, indent=1), "utf-8")
    words = [os.environ["TOOLPLANE_NATS_PROGRAM"], "--config", "conf"]
    with subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        found = (re.search(r"client connections on (\S+)", line) for line in server.stderr)
        yield next(filter(None, found))[1], ssl.create_default_context(cafile=folder / "cert")
        server.kill()


async def fault_from(transport: NatsTransport, subject: str = "a.b", size: int = 2) -> Fault:
    with pytest.raises(Fault) as raised:
        await transport.send(subject, b"x" * size, HEADERS)
    return raised.value


@pytest.mark.parametrize(
    ("user", "subject", "size", "code", "cause"),
    [
        ("free", "a.b", 2, "unavailable", "Nothing answers"),
        ("free", "a.b", 1024, "too_large", "max_payload"),
        ("free", "a 2\r\nPUB b", 2, "bad_request", "not a subject"),
        ("mute", "a.b", 2, "unauthenticated", "may not use a.b"),
        ("deaf", "a.b", 2, "unauthenticated", "Subscription"),
        ("nobody", "a.b", 2, "unauthenticated", "Authorization Violation"),
        ("doubter", "a.b", 2, "unavailable", "certificate verify failed"),
    ],
)
def test_what_was_never_delivered_is_named_and_is_no_silence(
    secure: tuple[str, ssl.SSLContext], user: str, subject: str, size: int, code: str, cause: str
) -> None:
    async def play() -> Fault:
        tls = None if user == "doubter" else secure[1]
        transport = NatsTransport(Nats(secure[0], user=user, password=PASSWORD, tls=tls))
        fault = await fault_from(transport, subject, size)
        for _ in range(2):
            await transport.close()
        return fault

    fault = asyncio.run(play())
    assert (type(fault), fault.code, cause in str(fault)) == (Fault, code, True), fault


@asynccontextmanager
async def scripted(*scripts: Script) -> AsyncIterator[NatsTransport]:
    """Each connection is greeted, and after its PING gets the next script."""
    left = list(scripts)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(b'INFO {"max_payload":1024}\r\n')
        assert b'"auth_token":"key"' in await reader.readuntil(b"PING\r\n")
        await left.pop(0)(reader, writer)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1") as server:
        transport = NatsTransport(Nats(f"127.0.0.1:{server.sockets[0].getsockname()[1]}"))
        yield transport
        await transport.close()


async def inbox_of_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bytes:
    writer.write(b"PONG\r\n")
    _, _, inbox, _, size = (await reader.readline()).split()
    await reader.readexactly(int(size) + 2)
    return inbox


async def answer_in_pieces(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    inbox = await inbox_of_request(reader, writer)
    writer.write(b"PING\r\n")
    assert await reader.readline() == b"PONG\r\n"
    head, body = b"NATS/1.0\r\nA: 503\r\n\r\n", '{"a":\r\n"é MSG"}'.encode()
    other = b'INFO {"max_payload":64}\r\nMSG _INBOX.other 1 6\r\nPING\r\n\r\n'
    reply = b"HMSG %b 1 %d %d\r\n%b\r\n" % (inbox, len(head), len(head + body), head + body)
    for byte in other + reply:
        writer.write(bytes([byte]))
        await asyncio.sleep(0)
    await reader.read()


def test_a_reply_is_read_byte_by_byte_among_other_frames() -> None:
    async def play() -> None:
        async with scripted(answer_in_pieces) as transport:
            assert await transport.send("a.b", b"{}", HEADERS) == {"a": "é MSG"}
            assert (await fault_from(transport, size=64)).code == "too_large"

    asyncio.run(play())


def test_a_key_that_has_logged_in_outlasts_a_cut_and_a_refusal() -> None:
    async def break_off(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(b"MSG %b 1 99\r\n{}" % await inbox_of_request(reader, writer))

    async def refuse(_: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(b"-ERR 'Authorization Violation'\r\n")

    async def play() -> None:
        async with scripted(refuse, break_off, refuse, answer_in_pieces) as transport:
            faults = [await fault_from(transport) for _ in range(3)]
            assert [(type(fault), fault.code) for fault in faults] == [
                (Fault, "unauthenticated"),
                (Silence, "unavailable"),
                (Fault, "unavailable"),
            ]
            assert await transport.send("a.b", b"{}", HEADERS)

    asyncio.run(play())
