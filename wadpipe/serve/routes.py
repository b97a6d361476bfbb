"""The page's addresses. None of them takes a path: pictures are asked for by their lumps' names."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.model.diagnostic import WadpipeError, unreadable
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.serve.actions import ACTIONS, Colours, choices
from wadpipe.serve.dropping import add_file
from wadpipe.serve.pictures import Json
from wadpipe.serve.project import unexpected
from wadpipe.serve.session import Session, as_json, refusal

_PATIENCE = 25  # seconds for which a request for news is held
_FIRST_BUILD = 2  # seconds for which the page waits, before it says that it is building
_FOR_EVER = {"Cache-Control": "private, max-age=31536000, immutable"}

Handler = Callable[[Session, Request], Awaitable[Response]]


def routes(session: Session) -> list[Route]:
    table: list[tuple[str, str, Handler]] = [
        ("GET", "/", _page),
        ("GET", "/state", _state),
        ("GET", "/choices", _choices),
        ("GET", "/media/{name}", _media),
        ("GET", "/picture", _picture),
        ("GET", "/picture.png", _drawing),
        ("GET", "/release.zip", _release),
        ("POST", "/add", _add),
        ("POST", "/do/{action}", _do),
    ]
    return [
        Route(path, partial(_answer, handler, session), methods=[method])
        for method, path, handler in table
    ]


async def _answer(handler: Handler, session: Session, request: Request) -> Response:
    try:
        return await handler(session, request)
    except (msgspec.DecodeError, ClientDisconnect) as cause:
        failure, status = refusal(f"the request is malformed: {cause}", "reload the page"), 400
    except FormatError as cause:
        return PlainTextResponse(ascii(str(cause))[1:-1], 422)
    except WadpipeError as cause:
        failure, status = cause, 409
    except Exception as cause:  # the page must say so, and the server go on
        failure, status = unexpected(cause, session.path), 500
    errors = [each for each in failure.diagnostics if each.level == "error"]
    return _json({"errors": [as_json(each) for each in errors]}, status)


def _json(value: Json, status: int = 200) -> Response:
    # In ASCII, as a file's name may not be valid Unicode.
    return Response(json.dumps(value), status, media_type="application/json")


async def _page(session: Session, request: Request) -> Response:
    if session.is_open:
        await run_in_threadpool(session.has_built.wait, _FIRST_BUILD)
    return HTMLResponse(await run_in_threadpool(session.page))


class _Shown(msgspec.Struct):
    version: int = -1
    content: int = -1


async def _state(session: Session, request: Request) -> Response:
    """Answers as soon as there is something newer than the page has."""
    shown = msgspec.convert(dict(request.query_params), _Shown, strict=False)
    news = asyncio.Event()
    wake = partial(asyncio.get_running_loop().call_soon_threadsafe, news.set)
    session.listeners.add(wake)
    try:
        if session.version == shown.version:
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), _PATIENCE)
    finally:
        session.listeners.discard(wake)
    return _json(session.state(shown.content))


async def _choices(session: Session, request: Request) -> Response:
    return _json(await run_in_threadpool(choices, session))


async def _media(session: Session, request: Request) -> Response:
    if media := await run_in_threadpool(session.preview.media, request.path_params["name"]):
        return Response(media.data, media_type=media.type, headers=_FOR_EVER)
    return PlainTextResponse("the project has changed since", 404)


async def _picture(session: Session, request: Request) -> Response:
    def describe() -> Json:
        pictures, query = session.pictures, request.query_params
        picture = pictures.find(query.get("kind", ""), query.get("name", ""))
        return pictures.describe(picture) if picture else {"views": []}

    return _json(await run_in_threadpool(describe))


async def _drawing(session: Session, request: Request) -> Response:
    def draw() -> Response:
        pictures, query = session.pictures, request.query_params
        options = msgspec.convert(dict(query), Colours).options
        kind, name, version = (query.get(key, "") for key in ("kind", "name", "of"))
        if png := pictures.draw(kind, name, version, options):
            return Response(png, media_type="image/png", headers=_FOR_EVER)
        return PlainTextResponse("there is no such picture", 404)

    return await run_in_threadpool(draw)


async def _release(session: Session, request: Request) -> Response:
    if not os.path.isfile(session.released):
        return PlainTextResponse("no release has been made", 404)
    return FileResponse(session.released, filename=os.path.basename(session.released))


async def _add(session: Session, request: Request) -> Response:
    query = request.query_params
    name, kind = query.get("name", ""), KIND_FOLDERS.get(query.get("kind", ""))
    if not kind:
        raise refusal("that is not a kind of file", "drop it on a section such as Sprites")
    limit = limits.MAX_MAP_FILE_BYTES if kind == "maps" else limits.MAX_MEDIA_BYTES
    data = await _body(request, limit, name)
    may_replace = query.get("replace") == "true"
    if "drop" in query:
        drop = session.drop(query["drop"])
        await run_in_threadpool(drop.take, kind, name, data, may_replace=may_replace)
        return _json({})
    path = await run_in_threadpool(
        add_file, session.project, kind, name, data, may_replace=may_replace
    )
    return _json({"path": path})


async def _do(session: Session, request: Request) -> Response:
    if not (action := ACTIONS.get(request.path_params["action"])):
        return PlainTextResponse("there is no such action", 404)
    body = await _body(request, limits.MAX_RECIPE_BYTES, "the request")
    return _json(await run_in_threadpool(msgspec.json.decode(body, type=action).run, session))


async def _body(request: Request, limit: int, name: str) -> bytes:
    """The server reads no more than the stated length, so a body with none is refused."""
    if "transfer-encoding" in request.headers:
        raise refusal("the request does not give its length", "reload the page")
    if (size := int(request.headers.get("content-length", 0))) > limit:
        cause = LimitError(f"it has {size:,} bytes, and the limit is {limit:,}")
        raise WadpipeError(unreadable("this file", cause, name[:100], fix="make it smaller"))
    return await request.body()
