"""A workspace's files, and the images among them as a model can see them."""

import base64
import re
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

from toolplane._faults import Fault
from toolplane._http import reply_in
from toolplane._requester import Requester
from toolplane._wire import read_reply, refusal_in
from toolplane.generated.messages import CallContext, CallResult, Media, UploadedFile

IMAGE_COUNT_MAX = 8
# In base64 this is 5 MB, the least that a provider allows.
IMAGE_BYTES_MAX = 3_750_000
FIRST_BYTES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


@dataclass(frozen=True)
class Image:
    path: str
    mime_type: str
    data: str = field(repr=False)
    """In base64."""

    @property
    def url(self) -> str:
        return f"data:{self.mime_type};base64,{self.data}"


@dataclass(frozen=True)
class View:
    """A result as a model should see it."""

    text: str
    images: list[Image]


async def upload(
    requester: Requester, path: str, content: bytes, context: CallContext, traceparent: str | None
) -> UploadedFile:
    http, address = requester.http(), _address_of(path, context)

    async def send(headers: dict[str, str]) -> UploadedFile:
        headers["Content-Type"] = "application/octet-stream"
        response = await http.transfer("PUT", address, content, headers)
        return read_reply(UploadedFile, reply_in(response))

    return await requester.attempt(send, traceparent, retry=True)


async def download(
    requester: Requester, path: str, context: CallContext, traceparent: str | None
) -> bytes:
    http, address = requester.http(), _address_of(path, context)

    async def send(headers: dict[str, str]) -> bytes:
        response = await http.transfer("GET", address, None, headers)
        if response.is_success:
            return response.content
        raise refusal_in(reply_in(response))

    return await requester.attempt(send, traceparent, retry=True)


async def view(
    requester: Requester, result: CallResult, context: CallContext, traceparent: str | None
) -> View:
    lines, images = [result.for_llm], list[Image]()
    for media in result.media:
        if media.mime_type not in FIRST_BYTES:
            continue
        try:
            if len(images) == IMAGE_COUNT_MAX:
                raise Fault("too_large", f"a result shows at most {IMAGE_COUNT_MAX}.")
            _check_size(media.size)
            images.append(
                _image_of(media, await download(requester, media.path, context, traceparent))
            )
        except Fault as fault:
            lines.append(f"[The image {media.path} is not shown: {fault}]")
    return View("\n".join(lines), images)


def _check_size(size: float) -> None:
    if size > IMAGE_BYTES_MAX:
        raise Fault("too_large", f"it is over {IMAGE_BYTES_MAX} bytes.")


def _image_of(media: Media, content: bytes) -> Image:
    """Providers refuse a whole request for one image whose type is not what it claims."""
    _check_size(len(content))
    for mime_type, start in FIRST_BYTES.items():
        if re.match(start, content, re.DOTALL):
            return Image(media.path, mime_type, base64.b64encode(content).decode())
    raise Fault("bad_request", "it is no PNG, JPEG, GIF or WebP.")


def _address_of(path: str, context: CallContext) -> str:
    if ".." in path.split("/"):
        # A URL would resolve these, and carry the key to another route.
        raise Fault("bad_request", f'A path cannot hold "..": {path}')
    owner = {"agent_id": context.get("agent_id") or "", "user_id": context.get("user_id") or ""}
    return f"/v1/files/{quote(path)}?{urlencode(owner)}"
