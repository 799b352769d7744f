"""Serve the page so that it hands out only its own files, and calls no other host."""

import json
import os
import re
from contextlib import suppress
from tempfile import TemporaryDirectory

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paradox_hit.demo.actions import Demo
from paradox_hit.demo.files import LARGEST_FILE
from paradox_hit.demo.page import build_page

_ADDRESS = re.compile(r"\s*https?:", re.IGNORECASE)
_FILE_ROUTE = re.compile(r"/(?:file[=/]|proxy=)(.*)", re.DOTALL)
_REFUSAL = JSONResponse({"error": "This page fetches no address. Upload the file itself."}, 403)
_OWN_HOST_ONLY = (b"content-security-policy", b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:")


def serve(demo: Demo, host: str | None = None, port: int | None = None) -> None:
    """Runs until it is interrupted, and then deletes the visitors' files."""
    with TemporaryDirectory(prefix="paradox-hit-demo-") as folder:
        # Gradio serves all that lies in this folder, and by default shares it with its other programs.
        os.environ["GRADIO_TEMP_DIR"] = folder
        build_page(demo).launch(
            server_name=host,
            server_port=port,
            ssr_mode=False,
            max_file_size=LARGEST_FILE,
            footer_links=[],
            run_history=False,
            app_kwargs={"middleware": [Middleware(_StayAtHome)]},
        )


class _StayAtHome:
    """Refuses an address in place of a file, which Gradio would fetch. Keeps the browser to this host."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, unread = Request(scope, receive), list[Message]()
        named = _FILE_ROUTE.findall(scope["path"])
        if request.method == "POST" and not scope["path"].endswith("/gradio_api/upload"):
            body = await request.body()
            unread.append({"type": "http.request", "body": body})
            with suppress(ValueError):  # what is no JSON names no file
                json.loads(body, object_hook=lambda fields: named.append(fields.get("path")))
        if any(isinstance(name, str) and _ADDRESS.match(name) for name in named):
            return await _REFUSAL(scope, receive, send)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message.get("headers", ()), _OWN_HOST_ONLY]}
            await send(message)

        await self.app(scope, receive_again, send_with_policy)
