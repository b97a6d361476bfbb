"""Keep out everything but the page itself.

Any web page, and any other user of this computer, can send requests to 127.0.0.1. Only the
address that was printed has the token. A site that points its own name at 127.0.0.1 still gives
that name as the Host.
"""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the token is in the address
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_REFUSAL = """\
wadpipe refused this request.

Open the whole address that wadpipe printed in its window. It is new each time that wadpipe starts.
"""


def guarded(app: ASGIApp, host: str, token: str) -> ASGIApp:
    """`host` is as a browser gives it, with its port."""

    def is_allowed(scope: Scope) -> bool:
        headers = Headers(scope=scope)
        given = scope["path"].removeprefix("/").partition("/")[0]
        return (
            compare_digest(given.encode(errors="replace"), token.encode())
            and headers.getlist("host") == [host]
            and headers.getlist("origin") in ([], [f"http://{host}"])
        )

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = app if is_allowed(scope) else PlainTextResponse(_REFUSAL, 403)
        await answer(scope, receive, send_with_headers)

    return handle
