"""Listen on this computer alone."""

import os
import secrets
import socket
import threading

from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.paths import missing

_HOST = "127.0.0.1"
_NOT_FOLDERS = (".yaml", ".yml", ".txt", ".json", ".wad", ".pk3")


class Server:
    """It listens from when it is made, and answers once it is run. Port 0 is any that is free."""

    def __init__(self, path: str, port: int = 0) -> None:
        if not os.path.exists(path) and path.lower().endswith(_NOT_FOLDERS):
            raise WadpipeError(missing(Inputs(), path, "the command line"))
        self._path = path
        self._listener = _listen(port)
        self._token = secrets.token_urlsafe(24)
        port = self._listener.getsockname()[1]
        self._host = _HOST if port == 80 else f"{_HOST}:{port}"
        self.address = f"http://{self._host}/{self._token}/"

    def run(self) -> None:
        # These take a while to import, which the browser can spend on starting.
        import asyncio

        import uvicorn
        from starlette.routing import Mount, Router

        from wadpipe.serve.guard import guarded
        from wadpipe.serve.routes import routes
        from wadpipe.serve.session import Session

        site = Router([Mount(f"/{self._token}", routes=routes(Session(self._path)))])
        config = uvicorn.Config(
            guarded(site, self._host, self._token),
            http="h11",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_level="critical",
        )

        def serve() -> None:
            # Windows' default loop prints a traceback whenever a browser drops a connection.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.run(uvicorn.Server(config).serve([self._listener]))

        # In a thread, so that Ctrl-C is the command line's as usual.
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        while thread.is_alive():
            thread.join(0.2)  # on Windows, Ctrl-C does not break into a longer wait


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as cause:
        # On Windows `os.strerror` knows none of a socket's errors.
        reason = (cause.strerror or "").partition(" (while attempting")[0]
        what = f"cannot listen on port {port}: {reason.lower()}"
        why = "another program, or another `wadpipe serve`, may be using it"
        fix = "stop that one, or leave out --port to get a free port"
        raise WadpipeError(error(rules.CANNOT_SERVE, what, "--port", why=why, fix=fix)) from None
    # Or each small answer would wait 40 ms between its headers and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
