"""Listen on this computer alone."""

import asyncio
import os
import secrets
import socket
import threading

import uvicorn
from starlette.routing import Mount, Router

from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.serve.guard import guarded
from wadpipe.serve.routes import routes
from wadpipe.serve.session import Session
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.paths import missing

_HOST = "127.0.0.1"
_NOT_FOLDERS = (".yaml", ".yml", ".txt", ".json", ".wad", ".pk3")


class Server:
    """It serves from when it is made. Port 0 is any that is free."""

    def __init__(self, path: str, port: int = 0) -> None:
        if not os.path.exists(path) and path.lower().endswith(_NOT_FOLDERS):
            raise WadpipeError(missing(Inputs(), path, "the command line"))
        listener = _listen(port)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        host = _HOST if port == 80 else f"{_HOST}:{port}"
        self.address = f"http://{host}/{token}/"
        app = guarded(Router([Mount(f"/{token}", routes=routes(Session(path)))]), host, token)
        config = uvicorn.Config(
            app, http="h11", ws="none", lifespan="off", proxy_headers=False, log_level="critical"
        )
        # In a thread, so that Ctrl-C is the command line's as usual.
        self._thread = threading.Thread(target=_serve, args=(config, listener), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.2)  # on Windows, Ctrl-C does not break into a longer wait


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as cause:
        what = f"cannot listen on port {port}: {os.strerror(cause.errno or 0).lower()}"
        why = "another program, or another `wadpipe serve`, may be using it"
        fix = "stop that one, or leave out --port to get a free port"
        raise WadpipeError(error(rules.CANNOT_SERVE, what, "--port", why=why, fix=fix)) from None
    # Or each small answer would wait 40 ms between its headers and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _serve(config: uvicorn.Config, listener: socket.socket) -> None:
    # Windows' default loop prints a traceback whenever a browser drops a connection.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(uvicorn.Server(config).serve([listener]))
