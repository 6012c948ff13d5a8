"""The plane is that of test/clients/stage.ts, which python.suite.ts names in the environment."""

import os
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx
import pytest

from toolplane import Context, Fault, Toolplane


@dataclass
class Stage:
    """A client and a user of its own, with an administrator at hand."""

    plane: Toolplane
    context: Context
    url: str
    key: str

    draw = "mcp_suite__test_image_content"
    ask_name = "mcp_suite__test_input_required_result_elicitation"
    report_progress = "mcp_suite__test_tool_with_progress"
    png = "iVBORw0KGgoAAAAN"

    def mark(self, path: str = "marks") -> tuple[str, dict[str, Any]]:
        """Leaves one mark each time it runs. Under `held/` it needs an approver."""
        return "write_file", {"path": path, "content": "#", "append": True}

    def marks(self, path: str = "marks") -> str:
        try:
            return self.plane.download(path, self.context).decode()
        except Fault as fault:
            if fault.code != "not_found":
                raise
            return ""

    def held(self) -> list[str]:
        items = self._admin("GET", "approvals?page_size=200")["items"]
        user = self.context["user_id"]
        return [item["call"]["call_id"] for item in items if item["context"]["user_id"] == user]

    def rule(self, verdict: str, call_id: str) -> None:
        self._admin("POST", f"approvals/{call_id}/{verdict}", json={})

    def code_of(self, call_id: str) -> str | None:
        """Waits for the call to end."""
        error = self.plane.get_call(call_id, wait_ms=60_000).error
        return error and error.code

    def _admin(self, method: str, route: str, **more: Any) -> Any:
        headers = {"Authorization": f"Bearer {os.environ['TOOLPLANE_ADMIN_KEY']}"}
        url = f"{self.url}/v1/admin/tenants/acme/{route}"
        reply = httpx.request(method, url, headers=headers, timeout=60, trust_env=False, **more)
        return reply.raise_for_status().json()


@pytest.fixture(scope="session")
def plane() -> Iterator[Toolplane]:
    with Toolplane(
        os.environ["TOOLPLANE_URL"], key=os.environ["TOOLPLANE_KEY"], wait_ms=100
    ) as client:
        yield client


@pytest.fixture
def stage(plane: Toolplane) -> Stage:
    user = uuid.uuid4().hex
    context = Context(agent_id="coder", user_id=user, session_key=user)
    return Stage(plane, context, os.environ["TOOLPLANE_URL"], os.environ["TOOLPLANE_KEY"])


@pytest.fixture
def traceparents(monkeypatch: pytest.MonkeyPatch) -> list[str | None]:
    """That of each call that goes over HTTP."""
    seen, send = [], httpx.AsyncClient.send

    def spy(client: httpx.AsyncClient, request: httpx.Request, **options: Any) -> Any:
        if request.url.path == "/v1/tools/call":
            seen.append(request.headers.get("traceparent"))
        return send(client, request, **options)

    monkeypatch.setattr(httpx.AsyncClient, "send", spy)
    return seen
