"""Messages as JSON. Python's integers have no bound, so each keeps every digit."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from types import UnionType
from typing import Any, Generic, TypeVar, cast, get_args, get_origin

from toolplane._faults import Fault
from toolplane.generated.messages import CallError, ErrorCode

Request = TypeVar("Request", bound=Mapping[str, object])
Reply = TypeVar("Reply")


@dataclass(frozen=True)
class Operation(Generic[Request, Reply]):
    subject: str
    reply: type[Reply]


def encode(message: object) -> bytes:
    try:
        text = json.dumps(message, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise Fault("bad_request", f"The request cannot be written as JSON: {error}.") from error
    # Half of a surrogate pair, which a model may write, becomes JSON's own escape for it.
    return text.encode(errors="backslashreplace")


def parse_object(body: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(body)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def read_reply(kind: type[Reply], reply: dict[str, Any]) -> Reply:
    """Raises a reply that is only an error. A call's result has a state, even when it failed."""
    if isinstance(reply.get("error"), dict) and not reply.get("state"):
        raise refusal_in(reply)
    return cast(Reply, _decode(kind, reply))


def refusal_in(reply: dict[str, Any]) -> Fault:
    return fault_of(_decode(CallError, reply["error"]))


def fault_of(error: CallError) -> Fault:
    code = error.code if error.code in get_args(ErrorCode) else "tool_failed"
    return Fault(cast(ErrorCode, code), error.message, error.retry_after_ms)


def _decode(kind: Any, value: Any) -> Any:
    """Fields that a newer plane adds are dropped, and those left out get their defaults."""
    if isinstance(kind, UnionType):
        return _decode(get_args(kind)[0], value)
    if get_origin(kind) is list:
        return [_decode(get_args(kind)[0], item) for item in value]
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return value
    given = ((field, value.get(field.name.removesuffix("_"))) for field in fields(kind))
    return kind(**{f.name: _decode(f.type, item) for f, item in given if item is not None})


def as_json(message: object) -> Any:
    """A message as it was on the wire."""
    if isinstance(message, list):
        return [as_json(item) for item in message]
    if not is_dataclass(message):
        return message
    given = ((field.name, getattr(message, field.name)) for field in fields(message))
    return {name.removesuffix("_"): as_json(item) for name, item in given if item is not None}
