"""The client of Toolplane, which runs the tool calls of LLM agents."""

from toolplane._blocking import Toolplane
from toolplane._calls import Answer, ToolCall
from toolplane._client import AsyncToolplane
from toolplane._faults import Fault
from toolplane._files import Image, View
from toolplane._formats import (
    ModelCall,
    from_anthropic_content,
    from_openai_tool_calls,
    to_anthropic_message,
    to_anthropic_tools,
    to_openai_messages,
    to_openai_tools,
)
from toolplane._nats import Nats
from toolplane._retry import RetryPolicy
from toolplane.generated.messages import CallContext as Context
from toolplane.generated.messages import (
    CallResult,
    CheckResult,
    ErrorCode,
    LeasedDelivery,
    LeasedRun,
    ListedTool,
    PromptFile,
    Question,
    Restoration,
    UploadedFile,
    WorkspaceCheckpoint,
)
from toolplane.generated.operations import Calls, Deliveries, Runs, Sessions, Tools, Workspace

__all__ = [
    "Answer",
    "AsyncToolplane",
    "CallResult",
    "Calls",
    "CheckResult",
    "Context",
    "Deliveries",
    "ErrorCode",
    "Fault",
    "Image",
    "LeasedDelivery",
    "LeasedRun",
    "ListedTool",
    "ModelCall",
    "Nats",
    "PromptFile",
    "Question",
    "Restoration",
    "RetryPolicy",
    "Runs",
    "Sessions",
    "ToolCall",
    "Toolplane",
    "Tools",
    "UploadedFile",
    "View",
    "Workspace",
    "WorkspaceCheckpoint",
    "from_anthropic_content",
    "from_openai_tool_calls",
    "to_anthropic_message",
    "to_anthropic_tools",
    "to_openai_messages",
    "to_openai_tools",
]
