import uuid
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypedDict, Unpack, cast

from toolplane import _files, _work
from toolplane._calls import Answer, CallOptions, CallRunner, ToolCall
from toolplane._faults import Fault
from toolplane._nats import Nats
from toolplane._requester import Key, Requester
from toolplane._retry import RetryPolicy
from toolplane._wire import Operation, Reply, Request
from toolplane.generated.messages import (
    AnswerRequest,
    AppendedSession,
    AppendSessionRequest,
    BeginRunRequest,
    CallContext,
    CallReference,
    CallRequest,
    CallResult,
    CheckpointsRequest,
    CheckResult,
    ContextRequest,
    ListedTool,
    ListToolsRequest,
    PromptFile,
    Restoration,
    RestoreRequest,
    UploadedFile,
    WorkspaceCheckpoint,
)
from toolplane.generated.operations import Calls, Context, Sessions, Tools, Workspace

PAGE_COUNT_MAX = 1_000


class ConnectOptions(TypedDict, total=False):
    nats: Nats | None
    """Sends everything but files over NATS."""
    tenant: str | None
    """Needed only with a master key."""
    wait_ms: int
    """How long one request waits for a call before the client asks again."""
    timeout_ms: float
    """How much longer than that a reply may take before it counts as silence."""
    retry: RetryPolicy
    http_options: Mapping[str, Any]
    """For `httpx.AsyncHTTPTransport`, such as `verify` or `proxy`."""


class AsyncToolplane:
    """The client for asyncio. It connects at its first request.

    `key` is a key or a token, which decides the tenant. A function is asked before each request.
    """

    def __init__(
        self, url: str | None = None, *, key: Key, **options: Unpack[ConnectOptions]
    ) -> None:
        self._requester = Requester(url, key, **options)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Closes the connections. A later request opens new ones."""
        await self._requester.close()

    async def list_tools(
        self, context: CallContext, *, strict: bool = False, traceparent: str | None = None
    ) -> list[ListedTool]:
        """Every tool that this caller may use, by name. `strict` asks for OpenAI's strict form."""
        tools: list[ListedTool] = []
        request: ListToolsRequest = {"context": context, "strict": strict}
        for _ in range(PAGE_COUNT_MAX):
            page = await self.request(Tools.list, request, retry=True, traceparent=traceparent)
            tools += page.tools
            if not page.next_page_token:
                return tools
            request["page_token"] = page.next_page_token
        raise Fault("too_large", f"The list of tools has more than {PAGE_COUNT_MAX} pages.")

    async def call(
        self,
        tool: str,
        args: dict[str, Any] | str | None = None,
        *,
        context: CallContext,
        call_id: str | None = None,
        **options: Unpack[CallOptions],
    ) -> CallResult:
        """Runs one call to its end. A failure is a result too. Cancelling cancels the call."""
        [result] = await self.batch([ToolCall(tool, args, call_id)], context, **options)
        return result

    async def batch(
        self, calls: Sequence[ToolCall], context: CallContext, **options: Unpack[CallOptions]
    ) -> list[CallResult]:
        """Runs the calls of one model reply in order, and gives one result for each."""
        return await CallRunner(self._requester, context, **options).run(calls)

    async def check(
        self,
        tool: str,
        args: dict[str, Any] | str | None = None,
        *,
        context: CallContext,
        traceparent: str | None = None,
    ) -> CheckResult:
        """What policy would do with a call. Nothing runs."""
        request: CallRequest = {"tool": tool, "args": args, "context": context}
        return await self.request(Tools.check, request, retry=True, traceparent=traceparent)

    async def get_call(
        self, call_id: str, *, wait_ms: int = 0, traceparent: str | None = None
    ) -> CallResult:
        """A call's present result, after waiting up to `wait_ms` for it to finish."""
        request: CallReference = {"call_id": call_id, "wait_ms": wait_ms}
        return await self.request(Calls.get, request, retry=True, traceparent=traceparent)

    async def answer_call(
        self, call_id: str, answer: Answer, *, traceparent: str | None = None
    ) -> CallResult:
        """Answers a call's question, then waits for it. It is retried only with an `input_id`."""
        wait_ms, retry = self._requester.wait_ms, bool(answer.get("input_id"))
        request = cast(AnswerRequest, {**answer, "call_id": call_id, "wait_ms": wait_ms})
        return await self.request(Calls.answer, request, retry=retry, traceparent=traceparent)

    async def cancel_call(self, call_id: str, *, traceparent: str | None = None) -> CallResult:
        """Gives `cancelled`, or the outcome that came first."""
        request: CallReference = {"call_id": call_id}
        return await self.request(Calls.cancel, request, retry=True, traceparent=traceparent)

    async def upload(
        self,
        path: str,
        content: bytes | str,
        context: CallContext,
        *,
        traceparent: str | None = None,
    ) -> UploadedFile:
        """Creates or replaces a file of this caller's workspace."""
        data = content.encode() if isinstance(content, str) else content
        return await _files.upload(self._requester, path, data, context, traceparent)

    async def download(
        self, path: str, context: CallContext, *, traceparent: str | None = None
    ) -> bytes:
        """A file of this caller's workspace, as it is: nothing is scrubbed."""
        return await _files.download(self._requester, path, context, traceparent)

    async def view(
        self, result: CallResult, context: CallContext, *, traceparent: str | None = None
    ) -> _files.View:
        """A result's text and images, for a model. The text names any image that is left out."""
        return await _files.view(self._requester, result, context, traceparent)

    async def prompt_files(
        self, context: CallContext, *, traceparent: str | None = None
    ) -> list[PromptFile]:
        """The files for the agent's prompt."""
        request: ContextRequest = {"context": context}
        return (await self.request(Context.get, request, retry=True, traceparent=traceparent)).files

    async def list_checkpoints(
        self, context: CallContext, *, traceparent: str | None = None
    ) -> list[WorkspaceCheckpoint]:
        """The states that this caller's files can be put back to, newest first."""
        checkpoints: list[WorkspaceCheckpoint] = []
        request: CheckpointsRequest = {"context": context}
        while True:
            page = await self.request(
                Workspace.checkpoints, request, retry=True, traceparent=traceparent
            )
            checkpoints += page.items
            if not page.next_page_token:
                return checkpoints
            request["page_token"] = page.next_page_token

    async def restore(
        self,
        before_call_id: str,
        context: CallContext,
        *,
        dry_run: bool = False,
        traceparent: str | None = None,
    ) -> Restoration:
        """Puts this caller's files back as they were before a call. Its `call_id` undoes that."""
        request: RestoreRequest = {
            "context": context,
            "before_call_id": before_call_id,
            "dry_run": dry_run,
            "call_id": str(uuid.uuid4()),
        }
        while True:
            restoration = await self.request(
                Workspace.restore, request, retry=True, traceparent=traceparent
            )
            if restoration.state == "finished":
                return restoration

    async def append_session(
        self, request: AppendSessionRequest, *, traceparent: str | None = None
    ) -> AppendedSession:
        """Adds to a session's transcript. It is retried only when it has an `append_id`."""
        retry = bool(request.get("append_id"))
        return await self.request(Sessions.append, request, retry=retry, traceparent=traceparent)

    async def work_runs(
        self, handler: _work.RunHandler, **options: Unpack[_work.WorkOptions]
    ) -> None:
        """Claims runs, keeps their leases, and reports what the handler returns or raises.

        The handler is cancelled when its run is, or when its lease is lost.
        """
        await _work.work_runs(self._requester, handler, options)

    async def take_turn(
        self,
        context: CallContext,
        handler: _work.RunHandler,
        *,
        lease_ms: int | None = None,
        traceparent: str | None = None,
    ) -> str:
        """Does a turn of the loop's own as a run, once its session is free. Cancelling ends it."""
        turn: BeginRunRequest = {"context": context, "lease_ms": lease_ms}
        return await _work.take_turn(self._requester, turn, handler, traceparent)

    async def work_deliveries(
        self,
        handler: _work.DeliveryHandler,
        *,
        channels: list[str] | None = None,
        **options: Unpack[_work.WorkOptions],
    ) -> None:
        """Claims and acknowledges messages for chats. One whose handler raises is offered again."""
        await _work.work_deliveries(self._requester, handler, channels or [], options)

    async def request(
        self,
        operation: Operation[Request, Reply],
        body: Request | dict[str, Any],
        *,
        retry: bool = False,
        timeout_ms: float | None = None,
        traceparent: str | None = None,
    ) -> Reply:
        """Any public operation. `retry` says that sending it twice does no harm."""
        return await self._requester.request(
            operation,
            cast(Request, body),
            retry=retry,
            timeout_ms=timeout_ms,
            traceparent=traceparent,
        )
