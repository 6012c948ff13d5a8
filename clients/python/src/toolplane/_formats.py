"""Tools, calls and results in the formats of OpenAI's and Anthropic's APIs.

Replies may be the objects of their SDKs, or plain dictionaries. What is returned is typed `Any`,
so that it fits the SDKs' own types without this package importing them.
"""

import json
import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from toolplane._calls import ToolCall
from toolplane._faults import Fault
from toolplane._files import View
from toolplane.generated.messages import CallResult, ListedTool

# Keeps a call id under 255 bytes, whatever the model's id is made of.
MODEL_ID_LENGTH_MAX = 64
IMAGE_CAPTION = "A tool, not the user, gave this image:"


@dataclass(frozen=True, kw_only=True)
class ModelCall(ToolCall):
    model_call_id: str
    """The id that the model gave, under which it expects the result."""


def to_openai_tools(tools: Iterable[ListedTool]) -> list[Any]:
    """The `tools` of a chat completion request."""
    return [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
                **({"strict": True} if tool.strict else {}),
            },
        }
        for tool in tools
    ]


def from_openai_tool_calls(calls: Iterable[object] | None) -> list[ModelCall]:
    """Arguments stay unparsed, so that broken JSON comes back as a result for the model."""
    return _with_fresh_ids(
        (_get(call, "id"), _get(call, "function", "name"), _get(call, "function", "arguments"))
        for call in calls or ()
    )


def to_openai_messages(
    calls: Sequence[ModelCall], results: Sequence[CallResult], views: Sequence[View] = ()
) -> list[Any]:
    """The messages that follow the assistant's.

    A tool's message can hold no image, so the images of `views` follow in one of the user's.
    """
    answers = [
        {"role": "tool", "tool_call_id": call.model_call_id, "content": view.text}
        for call, _, view in _line_up(calls, results, views)
    ]
    parts = [
        part
        for view in views
        for image in view.images
        for part in (
            {
                "type": "text",
                "text": f"{IMAGE_CAPTION} {json.dumps(image.path, ensure_ascii=False)}",
            },
            {"type": "image_url", "image_url": {"url": image.url}},
        )
    ]
    return [*answers, {"role": "user", "content": parts}] if parts else answers


def to_anthropic_tools(tools: Iterable[ListedTool]) -> list[Any]:
    """The `tools` of a Messages request."""
    return [
        {
            "name": tool.name,
            "description": tool.description,
            "input_schema": {**tool.parameters, "type": "object"},
        }
        for tool in tools
    ]


def from_anthropic_content(content: Iterable[object]) -> list[ModelCall]:
    """The calls among the content blocks of an assistant's message."""
    return _with_fresh_ids(
        (_get(block, "id"), _get(block, "name"), _get(block, "input"))
        for block in content
        if _get(block, "type") == "tool_use"
    )


def to_anthropic_message(
    calls: Sequence[ModelCall], results: Sequence[CallResult], views: Sequence[View] = ()
) -> Any:
    """The one message that follows the assistant's, with the images of `views`."""
    blocks = [
        {
            "type": "tool_result",
            "tool_use_id": call.model_call_id,
            "content": _anthropic_parts(view) if view.images else view.text,
            "is_error": result.is_error,
        }
        for call, result, view in _line_up(calls, results, views)
    ]
    return {"role": "user", "content": blocks}


def _anthropic_parts(view: View) -> list[Any]:
    sources = ({"type": "base64", "media_type": i.mime_type, "data": i.data} for i in view.images)
    return [{"type": "text", "text": view.text}, *({"type": "image", "source": s} for s in sources)]


def _get(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    return value


def _with_fresh_ids(calls: Iterable[tuple[str | None, str | None, Any]]) -> list[ModelCall]:
    """Models repeat ids from reply to reply, and some even within one, so neither is trusted."""
    reply_id = uuid.uuid4()
    converted = []
    for index, (model_id, tool, args) in enumerate(calls):
        plain_id = re.sub(r"[^\w-]", "", model_id or "", flags=re.ASCII)[:MODEL_ID_LENGTH_MAX]
        call_id = f"{reply_id}:{index}:{plain_id}"
        converted.append(ModelCall(tool or "", args or {}, call_id, model_call_id=model_id or ""))
    return converted


def _line_up(
    calls: Sequence[ModelCall], results: Sequence[CallResult], views: Sequence[View]
) -> Iterable[tuple[ModelCall, CallResult, View]]:
    if len(results) != len(calls):
        raise Fault("bad_request", f"There are {len(calls)} calls but {len(results)} results.")
    plain = (View(result.for_llm, []) for result in results[len(views) :])
    return zip(calls, results, [*views, *plain], strict=True)
