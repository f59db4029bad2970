"""Serve the review page to this computer, and to no other site in its browser."""

import logging
import mimetypes
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import waitress
from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import BadRequest, HTTPException

from retag.errors import RetagError, UnreadablePhoto
from retag.photos.thumbnail import thumbnail
from retag.sources.folder import stamp

HOST = "127.0.0.1"
_SIZES = {"small": 320, "large": 1400}
_THREADS = 8  # more than a browser's six connections, so that no answer waits for a picture
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may say otherwise


class Review(Protocol):
    """What the page shows and changes. An unknown photo or tag is a KeyError."""

    def overview(self) -> dict[str, Any]: ...
    def suggestions(self, tag: str) -> list[dict[str, Any]]: ...
    def why(self, photo: str, tag: str) -> dict[str, Any]: ...
    def answer(self, tag: str, verdicts: Sequence[tuple[str, bool | None]]) -> dict[str, Any]: ...
    def undo(self) -> dict[str, Any]: ...
    def path(self, photo: str) -> Path: ...


def serve(review: Review, port: int, ready: Callable[[str], None]) -> None:
    """Serve until interrupted. Port 0 is any free one; `ready` is told the address."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server: Any = waitress.create_server(
            create_app(review), host=HOST, port=port, threads=_THREADS
        )
    except OSError as error:
        raise RetagError(f"cannot listen on port {port}: {error.strerror}") from None
    ready(f"http://{HOST}:{server.effective_port}/")
    server.run()


def create_app(review: Review) -> Flask:
    app = Flask(__name__)
    # Another site can point a name of its own at this computer, but not these names.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=2**27)
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    for kind in (HTTPException, KeyError, RetagError):
        app.register_error_handler(kind, _explain)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/tags")
    def tags() -> Response:
        return jsonify(review.overview())

    @app.get("/api/suggestions")
    def suggestions() -> Response:
        return jsonify(review.suggestions(request.args["tag"]))

    @app.get("/api/why")
    def why() -> Response:
        return jsonify(review.why(request.args["photo"], request.args["tag"]))

    @app.post("/api/verdicts")
    def verdicts() -> Response:
        match request.get_json():
            case {"tag": str(tag), "verdicts": list(pairs)} if all(map(_is_verdict, pairs)):
                return jsonify(review.answer(tag, pairs))
        raise BadRequest("expected a tag and its verdicts")

    @app.post("/api/undo")
    def undo() -> Response:
        request.get_json()  # a form on another site cannot send JSON
        return jsonify(review.undo())

    @app.get("/picture/<size>")
    def picture(size: str) -> Response:
        path = review.path(request.args["photo"])
        version = stamp(path)
        if version and version in request.if_none_match:
            return Response(status=304)
        response = Response(thumbnail(path, _SIZES[size]), mimetype="image/jpeg")
        response.set_etag(version)
        return response

    return app


def _is_verdict(pair: Any) -> bool:
    match pair:
        case [str(), bool() | None]:
            return True
    return False


def _refuse_other_sites() -> None:
    """Browsers say where a request comes from. A link from elsewhere may only open the page."""
    own = request.host_url.rstrip("/")
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if (foreign or request.headers.get("Origin", own) != own) and request.path != "/":
        abort(403, "only the review page may ask this")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _explain(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    if isinstance(error, KeyError):
        return Response("no such photo or tag; reload the page", 404, mimetype="text/plain")
    status = 404 if isinstance(error, UnreadablePhoto) else 500
    return Response(str(error), status, mimetype="text/plain")
