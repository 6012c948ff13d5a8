"""Drives a client, `sync` or `async`, for the scenarios that test/clients has for every client."""

import asyncio
import base64
import json
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from toolplane import AsyncToolplane, CallResult, LeasedRun, Nats, RetryPolicy, ToolCall, Toolplane
from toolplane._wire import as_json, read_reply

IS_SYNC = sys.argv[1] == "sync"
clients: dict[int, Any] = {}
requests: dict[int, "Request"] = {}
writing = threading.Lock()


def write(**line: object) -> None:
    with writing:
        print(json.dumps(line, default=lambda raw: base64.b64encode(raw).decode()), flush=True)


class Request:
    def __init__(self, line: dict[str, Any]) -> None:
        self.id, self.method, self.params = line["id"], line["method"], line["params"]
        self.plane = clients.get(line.get("client"))
        self.aborted = threading.Event()
        self.task = asyncio.create_task(self.serve())

    async def serve(self) -> None:
        try:
            if self.method == "connect":
                result = self.connect(**self.params)
            elif self.method == "abort":
                result = requests[self.params["id"]].abort()
            elif IS_SYNC:
                result = await asyncio.to_thread(self.block)
            else:
                result = await self.methods()[self.method]()
            write(id=self.id, result=as_json(result))
        except asyncio.CancelledError:
            write(id=self.id, error={"code": "aborted", "message": ""})
        except Exception as error:
            write(id=self.id, error={"code": getattr(error, "code", None), "message": str(error)})

    def block(self) -> object:
        try:
            return self.methods()[self.method]()
        except KeyboardInterrupt:
            raise asyncio.CancelledError from None

    def connect(self, **options: Any) -> None:
        if nats := options.get("nats"):
            options["nats"] = Nats(nats["servers"], user=nats["user"], password=nats["pass"])
        options["retry"] = RetryPolicy(**options.get("retry", {}))
        clients[self.id] = (Toolplane if IS_SYNC else AsyncToolplane)(**options)

    def abort(self) -> None:
        self.aborted.set()
        if not (IS_SYNC or self.method.startswith("work_")):
            self.task.cancel()

    def interrupt_if_aborted(self) -> None:
        """Only the main thread gets a real Ctrl-C, so here one is raised in a callback."""
        if IS_SYNC and self.aborted.is_set() and not self.method.startswith("work_"):
            raise KeyboardInterrupt

    def emit(self, event: str, data: object = None) -> None:
        write(id=self.id, event=event, data=as_json(data))

    def on_pending(self, result: CallResult) -> None:
        self.emit("pending", result)
        self.interrupt_if_aborted()

    def on_input(self, question: object, _call_id: str) -> object:
        self.emit("input", question)
        return self.params["answer"]

    def outcome_of(self, run: LeasedRun) -> str:
        self.emit("run", run)
        if error := self.params["outcome"].get("error"):
            raise RuntimeError(error)
        return self.params["outcome"].get("result", "")

    def handle_run_blocking(self, run: LeasedRun, lost: threading.Event) -> str:
        if result := self.outcome_of(run):
            return result
        while not lost.wait(0.02):
            self.interrupt_if_aborted()
        self.emit("lost")
        return ""

    async def handle_run(self, run: LeasedRun) -> str:
        if result := self.outcome_of(run):
            return result
        try:
            return await asyncio.Future()
        finally:
            self.emit("lost")

    def deliver_blocking(self, delivery: object) -> None:
        self.emit("delivery", delivery)
        self.params["failures"] -= 1
        if self.params["failures"] >= 0:
            raise RuntimeError("The chat is down.")

    async def deliver(self, delivery: object) -> None:
        self.deliver_blocking(delivery)

    def methods(self) -> dict[str, Callable[[], Any]]:
        plane, given, context = self.plane, self.params, self.params.get("context")

        def pick(*names: str) -> dict[str, Any]:
            return {name: given[name] for name in names if name in given}

        calling = pick("wait_for_approval", "traceparent")
        calling.update(on_pending=self.on_pending, on_input=given.get("answer") and self.on_input)
        working = {**pick("agent_ids", "lease_ms", "channels"), "stop": self.aborted}
        working["on_error"] = lambda _: None
        handle_run = self.handle_run_blocking if IS_SYNC else self.handle_run
        deliver = self.deliver_blocking if IS_SYNC else self.deliver
        return {
            "close": plane.close,
            "call": lambda: plane.call(**given["call"], context=context, **calling),
            "batch": lambda: plane.batch(
                [ToolCall(**c) for c in given["calls"]], context, **calling
            ),
            "list_tools": lambda: plane.list_tools(context),
            "check": lambda: plane.check(**given["call"], context=context),
            "get_call": lambda: plane.get_call(**pick("call_id", "wait_ms")),
            "cancel_call": lambda: plane.cancel_call(given["call_id"]),
            "answer_call": lambda: plane.answer_call(**pick("call_id", "answer")),
            "prompt_files": lambda: plane.prompt_files(context),
            "list_checkpoints": lambda: plane.list_checkpoints(context),
            "restore": lambda: plane.restore(given["before_call_id"], context),
            "append_session": lambda: plane.append_session(given["request"]),
            "upload": lambda: plane.upload(
                given["path"], base64.b64decode(given["base64"]), context
            ),
            "download": lambda: plane.download(given["path"], context),
            "images": lambda: plane.view(read_reply(CallResult, given["result"]), context),
            "work_runs": lambda: plane.work_runs(handle_run, **working),
            "take_turn": lambda: plane.take_turn(context, handle_run, **pick("lease_ms")),
            "work_deliveries": lambda: plane.work_deliveries(deliver, **working),
        }


async def main() -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
    while line := await asyncio.to_thread(sys.stdin.readline):
        request = Request(json.loads(line))
        requests[request.id] = request
    os._exit(0)


asyncio.run(main())
