"""What only Python has. What every client must do is in test/clients/scenarios.suite.ts."""

import asyncio
import itertools
import multiprocessing
import os
import pickle
import signal
import threading
from types import SimpleNamespace
from typing import Any

import pytest
from conftest import Stage

import toolplane
from toolplane import (
    AsyncToolplane,
    CallResult,
    Fault,
    Image,
    LeasedRun,
    Nats,
    Runs,
    Toolplane,
    View,
)

LONG_WAIT = ("wait", {"timeMs": 300_000})


def test_the_blocking_client_has_every_method() -> None:
    def methods(client: type) -> set[str]:
        return {name for name in dir(client) if not name.startswith("_")}

    assert methods(Toolplane) == methods(AsyncToolplane)


def test_ctrl_c_cancels_the_call(stage: Stage) -> None:
    call_id, held = stage.context["user_id"], threading.Event()
    main = threading.get_ident()
    threading.Thread(
        target=lambda: held.wait() and signal.pthread_kill(main, signal.SIGINT)
    ).start()
    with pytest.raises(KeyboardInterrupt):
        stage.plane.call(
            *stage.mark("held/a"),
            context=stage.context,
            call_id=call_id,
            wait_for_approval=True,
            on_pending=lambda result: result.approval and held.set(),
        )
    assert stage.code_of(call_id) == "cancelled"


def test_callbacks_run_in_the_calling_thread_and_may_use_the_client(stage: Stage) -> None:
    threads = set()

    def cancel(result: CallResult) -> None:
        threads.add(threading.get_ident())
        if result.approval:
            stage.plane.cancel_call(result.call_id)

    result = stage.plane.call(
        *stage.mark("held/a"), context=stage.context, wait_for_approval=True, on_pending=cancel
    )
    assert (result.error.code, threads) == ("cancelled", {threading.get_ident()})


def test_an_async_callback_that_would_block_its_own_loop_is_told(stage: Stage) -> None:
    async def cancel(result: CallResult) -> None:
        stage.plane.cancel_call(result.call_id)

    with pytest.raises(RuntimeError, match="Await its aio"):
        stage.plane.call(*stage.mark("held/a"), context=stage.context, on_pending=cancel)


def test_a_cancelled_run_ends_the_requests_of_its_handler(stage: Stage) -> None:
    seen = {}

    def handle(run: LeasedRun, cancelled: threading.Event) -> str:
        def cancel_run(_: CallResult) -> None:
            if not cancelled.is_set() and not seen:
                seen["runs"] = stage.plane.request(Runs.cancel, {"run_id": run.run_id}).run_ids

        # Not the run's own context, so that the plane does not cancel the call by itself.
        context = {**stage.context, "session_key": "other"}
        try:
            stage.plane.call(
                *LONG_WAIT, context=context, call_id=stage.context["user_id"], on_pending=cancel_run
            )
        finally:
            seen["cancelled"] = cancelled.is_set()
        return "Never."

    with pytest.raises(Fault) as raised:
        stage.plane.take_turn(stage.context, handle)
    assert (raised.value.code, seen["cancelled"]) == ("cancelled", True)
    assert stage.code_of(stage.context["user_id"]) == "cancelled"


def test_one_client_serves_one_event_loop_after_another(stage: Stage) -> None:
    plane = AsyncToolplane(stage.url, key=stage.key)
    for _ in range(2):
        assert asyncio.run(plane.request(toolplane.Tools.list, {"context": stage.context})).tools


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_client_outlives_a_fork(stage: Stage) -> None:
    def mark() -> None:
        stage.plane.call(*stage.mark(), context=stage.context)

    mark()
    child = multiprocessing.get_context("fork").Process(target=mark, daemon=True)
    child.start()
    child.join(60)
    assert stage.marks() == "##"


def test_a_key_function_is_asked_before_each_request(stage: Stage) -> None:
    keys = itertools.cycle([f"{stage.key}\n", "wrong"])

    async def next_key() -> str:
        return next(keys)

    for key in (lambda: next(keys), next_key):
        with Toolplane(stage.url, key=key) as plane:
            results = [plane.call("datetime", context=stage.context) for _ in range(2)]
        assert [r.error and r.error.code for r in results] == [None, "unauthenticated"]


def test_an_integer_keeps_every_digit(stage: Stage) -> None:
    number = 2**64 + 1
    stage.plane.call("write_file", {"path": "marks", "content": number}, context=stage.context)
    assert stage.marks() == str(number)


@pytest.mark.parametrize("value", [float("nan"), {1}])
def test_arguments_that_are_not_json_are_never_sent(stage: Stage, value: object) -> None:
    result = stage.plane.call("datetime", {"timezone": value}, context=stage.context)
    assert (result.error.code, "JSON" in result.for_llm) == ("bad_request", True)


def test_half_a_character_reaches_the_plane(stage: Stage) -> None:
    assert (
        stage.plane.check(
            "write_file", {"path": "held/a", "content": "\ud83d"}, context=stage.context
        ).verdict
        == "ask"
    )


def test_nats_refuses_a_wrong_login_and_has_no_files(stage: Stage) -> None:
    nats = Nats(os.environ["TOOLPLANE_NATS_URL"], user="nobody", password=stage.key)
    assert stage.key not in repr(nats)
    with Toolplane(nats=nats, key=stage.key) as plane:
        assert plane.call("datetime", context=stage.context).error.code == "unauthenticated"
        with pytest.raises(Fault, match="Files travel over HTTP"):
            plane.download("marks", stage.context)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"url": None}, "Give url"),
        ({"url": "nats://127.0.0.1:1"}, "url must"),
        ({"url": "http://name:word@127.0.0.1:1"}, "url must"),
        ({"key": "a\r\nb: c"}, "key must"),
        ({"key": None}, "key must"),
        ({"tenant": "a b"}, "tenant must"),
        ({"wait_ms": 60_001}, "wait_ms must"),
    ],
)
def test_a_wrong_option_is_named(options: dict[str, Any], cause: str) -> None:
    with pytest.raises(Fault, match=cause):
        Toolplane(**{"url": "http://127.0.0.1:1", "key": "k", **options})


def test_a_fault_crosses_processes() -> None:
    fault = pickle.loads(pickle.dumps(Fault("overloaded", "Busy.", 5)))
    assert (fault.code, str(fault), fault.retry_after_ms) == ("overloaded", "Busy.", 5)


def test_openai_format_runs_a_repeated_id_each_time(stage: Stage) -> None:
    tools = toolplane.to_openai_tools(stage.plane.list_tools(stage.context, strict=True))
    marks = {tool["function"]["name"]: tool["function"].get("strict") for tool in tools}
    assert (marks["write_file"], marks[stage.draw]) == (True, None)
    function = {"name": "write_file", "arguments": '{"path":"marks","content":"#","append":true}'}
    reply = [
        {"id": "call_0", "function": function},
        SimpleNamespace(id="call_0", function=SimpleNamespace(**function)),
        {"id": "broken", "function": {"name": "write_file", "arguments": "{"}},
    ]
    for _ in range(2):
        calls = toolplane.from_openai_tool_calls(reply)
        results = stage.plane.batch(calls, stage.context)
    assert (stage.marks(), results[2].error.code) == ("####", "invalid_arguments")
    assert toolplane.to_openai_messages(calls, results) == [
        {"role": "tool", "tool_call_id": model_id, "content": result.for_llm}
        for model_id, result in zip(["call_0", "call_0", "broken"], results, strict=True)
    ]


def test_both_formats_carry_images() -> None:
    blocks = [{"type": "text", "text": "Look."}, {"type": "tool_use", "id": "t1", "name": "draw"}]
    calls = toolplane.from_anthropic_content(blocks)
    results, views = (
        [CallResult(for_llm="a.png")],
        [View("Drawn.", [Image("a.png", "image/png", "AA")])],
    )
    source = {"type": "base64", "media_type": "image/png", "data": "AA"}
    parts = [{"type": "text", "text": "Drawn."}, {"type": "image", "source": source}]
    assert toolplane.to_anthropic_message(calls, results, views) == {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "t1", "content": parts, "is_error": False}
        ],
    }
    _, shown = toolplane.to_openai_messages(calls, results, views)
    assert shown["content"][1] == {
        "type": "image_url",
        "image_url": {"url": "data:image/png;base64,AA"},
    }
    with pytest.raises(Fault, match="1 calls but 0 results"):
        toolplane.to_openai_messages(calls, [])
