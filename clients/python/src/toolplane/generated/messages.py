# Generated from proto/ by scripts/generate-python-types.mjs.
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict


ErrorCode = Literal[
    "bad_request",
    "unauthenticated",
    "unknown_agent",
    "unknown_tool",
    "not_found",
    "invalid_arguments",
    "denied",
    "auth_required",
    "rate_limited",
    "quota_exceeded",
    "conflict",
    "too_large",
    "overloaded",
    "timeout",
    "cancelled",
    "tool_failed",
    "unavailable",
    "outcome_unknown",
    "internal",
]


class CallContext(TypedDict, total=False):
    """Where a call comes from. Each value is at most 255 bytes."""
    agent_id: str
    user_id: str
    session_key: str
    channel: str
    chat_id: str
    peer_kind: str
    group_id: str
    provider: str
    sandbox_key: str
    turn_id: str
    run_id: str
    allow: list[str]
    """When not empty, only these tools are allowed for this request."""


class ListToolsRequest(TypedDict, total=False):
    context: CallContext
    page_token: str
    strict: bool | None
    """Asks for the built-in tools' schemas in the form of OpenAI's strict mode."""


class CallRequest(TypedDict, total=False):
    tool: str
    args: Any
    """An object, or a string that holds one as JSON."""
    context: CallContext
    call_id: str
    """Unique in the tenant. Sending it again gives the first call's outcome."""
    wait_ms: int | None


class BatchedCall(TypedDict, total=False):
    tool: str
    args: Any
    call_id: str


class BatchRequest(TypedDict, total=False):
    calls: list[BatchedCall]
    context: CallContext
    wait_ms: int | None


class CallReference(TypedDict, total=False):
    call_id: str
    wait_ms: int | None


class AnswerRequest(TypedDict, total=False):
    call_id: str
    input_id: str
    """The question that is meant. With it, an answer is safe to send again."""
    action: str
    """accept, decline or cancel. With content, accept may be left out."""
    content: dict[str, Any] | None
    """The form's values."""
    responses: dict[str, Any] | None
    """For a question of several requests: MCP's result for each, by its key."""
    wait_ms: int | None


class CheckpointsRequest(TypedDict, total=False):
    context: CallContext
    page_token: str


class RestoreRequest(TypedDict, total=False):
    context: CallContext
    before_call_id: str
    dry_run: bool
    """Says what would change. Changes and records nothing."""
    call_id: str
    """The restore's own id, as for any call: sending it again gives the first outcome."""
    if_plan: str | None
    """A dry run's plan. The restore fails with conflict if it would now change anything else."""


class ClaimRunRequest(TypedDict, total=False):
    agent_ids: list[str]
    """Empty: every agent that the key may act for."""
    wait_ms: int
    lease_ms: int | None
    """From 1,000 to 600,000. The default is 30,000."""


class BeginRunRequest(TypedDict, total=False):
    context: CallContext
    lease_ms: int | None


class RenewRunRequest(TypedDict, total=False):
    run_id: str
    lease: str


class FinishRunRequest(TypedDict, total=False):
    run_id: str
    lease: str
    result: str
    error: Any
    """Text, or an object with a message."""
    files: list[str]
    """Workspace files for the parent, beyond those that tools reported as media."""


class CancelRunsRequest(TypedDict, total=False):
    run_id: str
    session_key: str
    agent_id: str
    """With session_key: only this agent's session of that name."""


class ClaimDeliveryRequest(TypedDict, total=False):
    agent_ids: list[str]
    wait_ms: int
    lease_ms: int | None
    channels: list[str]
    """Empty: every channel that no built-in adapter serves."""


class AckDeliveryRequest(TypedDict, total=False):
    delivery_id: str
    lease: str
    error: str
    """Why it was not sent. It is then offered again later."""
    retry_after_ms: int | None
    permanent: bool
    """With error: trying again would not help."""


class SessionMessage(TypedDict, total=False):
    role: str
    """system, user, assistant or tool."""
    content: Any
    """Text, or a list of parts whose text is kept."""


class SessionUsage(TypedDict, total=False):
    input_tokens: int
    output_tokens: int
    compactions: int


class AppendSessionRequest(TypedDict, total=False):
    context: CallContext
    messages: list[SessionMessage]
    usage: SessionUsage
    """Added to the session's totals."""
    summary: str
    """A summary of the episode, for memory_search and memory_expand."""
    label: str
    model: str
    append_id: str
    """Unique in the session. Sending it again adds nothing."""


class ContextRequest(TypedDict, total=False):
    context: CallContext


@dataclass(frozen=True, kw_only=True)
class ListedTool:
    name: str = ""
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    """JSON Schema of the arguments."""
    capability: str = ""
    groups: list[str] = field(default_factory=list)
    strict: bool | None = None
    """Whether `parameters` has the form of OpenAI's strict mode."""


@dataclass(frozen=True, kw_only=True)
class ToolList:
    tools: list[ListedTool] = field(default_factory=list)
    next_page_token: str = ""
    """Empty on the last page."""


@dataclass(frozen=True, kw_only=True)
class Media:
    path: str = ""
    """Relative to the caller's workspace."""
    mime_type: str = ""
    size: float = 0


@dataclass(frozen=True, kw_only=True)
class Progress:
    message: str = ""
    done: float | None = None
    total: float | None = None


@dataclass(frozen=True, kw_only=True)
class Approval:
    reason: str = ""
    expires_at: str = ""
    call_id: str | None = None
    """For a script: the call of its own that is held, and on which a person rules."""


@dataclass(frozen=True, kw_only=True)
class CallError:
    code: str = ""
    message: str = ""
    retry_after_ms: int | None = None
    url: str | None = None
    """With auth_required: the link at which the user signs in."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """What a running call asks of its caller."""
    input_id: str = ""
    message: str = ""
    """The words, the form's JSON Schema or the page to open, of the first request that is for a person."""
    schema: dict[str, Any] | None = None
    url: str | None = None
    requests: dict[str, Any] = field(default_factory=dict)
    """Every request by its key, as MCP has it: `method` and `params`. There is seldom more than one."""
    expires_at: str = ""


@dataclass(frozen=True, kw_only=True)
class LogMessage:
    """What an MCP server logged during a call."""
    level: str = ""
    """From debug to emergency, as in syslog."""
    logger: str | None = None
    data: Any = None


@dataclass(frozen=True, kw_only=True)
class RulingReport:
    took_effect: bool = False
    """False if the call had been settled before, or could not run though it was approved."""
    by: str = ""
    """Who settled the call. Empty if it expired, or was never held."""
    message: str = ""
    """What became of the call, for a person."""


@dataclass(frozen=True, kw_only=True)
class CallResult:
    call_id: str = ""
    state: str = ""
    """finished, running, awaiting_approval, awaiting_input or not_started."""
    for_llm: str = ""
    """What happened and what to try next, written for the model."""
    for_user: str = ""
    is_error: bool = False
    silent: bool = False
    async_: bool = False
    structured: Any = None
    media: list[Media] = field(default_factory=list)
    progress: Progress | None = None
    approval: Approval | None = None
    redactions: int = 0
    """How many secrets were replaced by [REDACTED]."""
    truncated: bool = False
    replayed: bool = False
    """Whether an earlier request started this call."""
    error: CallError | None = None
    input: Question | None = None
    logs: list[LogMessage] = field(default_factory=list)
    ruling: RulingReport | None = None
    """Only in the reply to approving or rejecting a held call."""


@dataclass(frozen=True, kw_only=True)
class BatchResults:
    results: list[CallResult] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class DecisionStep:
    """One step of a policy decision."""
    step: str = ""
    effect: str = ""
    """kept, removed, restored, allow, ask or deny."""
    detail: str = ""
    source: list[str] = field(default_factory=list)
    """The path to the configuration that acted; empty for a built-in rule."""


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    verdict: str = ""
    """allow, ask or deny."""
    reason: str = ""
    steps: list[DecisionStep] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class ChangedFile:
    path: str = ""
    """Relative to the workspace. A folder's ends with a slash."""
    change: str = ""
    """added, modified or deleted."""


@dataclass(frozen=True, kw_only=True)
class FileChanges:
    files: list[ChangedFile] = field(default_factory=list)
    """The first ones, by path."""
    count: int = 0


@dataclass(frozen=True, kw_only=True)
class WorkspaceCheckpoint:
    call_id: str = ""
    """The call that it was taken before. An upload has an id of its own."""
    tool: str = ""
    taken_at: str = ""
    expires_at: str = ""
    changes: FileChanges | None = None
    """What the call changed. Missing until it has ended."""


@dataclass(frozen=True, kw_only=True)
class CheckpointPage:
    items: list[WorkspaceCheckpoint] = field(default_factory=list)
    next_page_token: str = ""


@dataclass(frozen=True, kw_only=True)
class UncoveredPath:
    path: str = ""
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Restoration:
    call_id: str = ""
    """Restoring to before this call undoes the restore. Empty for a dry run."""
    state: str = ""
    """finished, or running if it takes over a minute: then send it again with its call_id."""
    summary: str = ""
    """All of this in words, with what no checkpoint ever covers."""
    changes: FileChanges = field(default_factory=FileChanges)
    not_covered: list[UncoveredPath] = field(default_factory=list)
    """The first of the paths that were left as they are."""
    not_covered_count: int = 0
    plan: str | None = None
    """Of a dry run: stands for exactly these changes, in if_plan."""


@dataclass(frozen=True, kw_only=True)
class LeasedRun:
    run_id: str = ""
    lease: str = ""
    lease_ms: int = 0
    """Renew well within this time."""
    kind: str = ""
    """turn, subagent, delegate, result, session_message, cron, heartbeat or team."""
    message: str = ""
    """What the agent is to act on."""
    model: str | None = None
    max_iterations: int = 0
    context: CallContext = field(default_factory=CallContext)
    """Call tools with this."""
    attempt: int = 0
    """From 1. A later one follows a worker that was lost, whose calls may have taken effect."""
    media: list[Media] = field(default_factory=list)
    """Files that came with the message. Each path names a copy, as it was when sent."""
    traceparent: str | None = None
    """The trace that caused the run, when tracing is on. Send it as a header with the run's requests."""


@dataclass(frozen=True, kw_only=True)
class RunOffer:
    run: LeasedRun | None = None


@dataclass(frozen=True, kw_only=True)
class RunRenewal:
    cancelled: bool = False
    """Stop working: the run has ended without you."""
    lease_ms: int = 0


@dataclass(frozen=True, kw_only=True)
class FinishedRun:
    state: str = ""
    """completed, failed, cancelled, or queued when it will be tried again."""


@dataclass(frozen=True, kw_only=True)
class CancelledRuns:
    run_ids: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class LeasedDelivery:
    delivery_id: str = ""
    lease: str = ""
    lease_ms: int = 0
    channel: str = ""
    chat_id: str = ""
    text: str = ""
    media: list[Media] = field(default_factory=list)
    """Each path names a copy of the file as it was when sent, and ends with the file's own path."""
    agent_id: str = ""
    """Whose workspace holds the media."""
    user_id: str = ""
    attempt: int = 0
    traceparent: str | None = None
    """The trace that caused the message, when tracing is on."""


@dataclass(frozen=True, kw_only=True)
class DeliveryOffer:
    delivery: LeasedDelivery | None = None


@dataclass(frozen=True, kw_only=True)
class AckedDelivery:
    state: str = ""
    """delivered, failed, or queued when it will be offered again."""


@dataclass(frozen=True, kw_only=True)
class AppendedSession:
    message_count: int = 0
    episodic_id: str = ""
    """Set when a summary was stored."""


@dataclass(frozen=True, kw_only=True)
class PromptFile:
    name: str = ""
    """Such as SOUL.md."""
    content: str = ""
    scope: str = ""
    """Who shares it: user, agent or team."""
    truncated: bool = False
    """Whether the content was cut to fit the reply. read_file has all of it."""


@dataclass(frozen=True, kw_only=True)
class PromptFiles:
    files: list[PromptFile] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class UploadedFile:
    path: str = ""
    size: float = 0
    warning: str | None = None
    """Why the upload cannot be undone, if it cannot."""
