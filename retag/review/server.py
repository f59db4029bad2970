"""Serve the review page to this computer, and to no other site in its browser."""

import logging
import mimetypes
from collections.abc import Callable
from typing import Any

import waitress
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from retag.errors import RetagError, UnreadablePhoto, UsageError
from retag.review import routes  # noqa: F401
from retag.review.reviewer import Reviewer
from retag.review.routing import page
from retag.review.state.run import NotFound, OutOfDate
from retag.types import PreviewOutdated
from retag.workdir.history.steps import OutOfTurn
from retag.workdir.work import Work

log = logging.getLogger(__name__)

HOST = "127.0.0.1"
PORTS = range(20000, 30000)
"""Below those that systems hand out as free ones, and above those that browsers refuse."""
_THREADS = 8  # more than a browser's six connections, so that no answer waits for a picture
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_STATUS = {
    UsageError: 400,
    NotFound: 404,
    UnreadablePhoto: 404,
    OutOfDate: 409,
    OutOfTurn: 409,
    PreviewOutdated: 409,
}

mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may say otherwise


def review(work: Work, port: int | None, ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `ready` is told the address."""
    reviewer = Reviewer(work)
    try:
        server = _listen(reviewer, port)
        ready(f"http://{HOST}:{server.effective_port}/")
        server.run()
    finally:
        reviewer.close()


def _listen(reviewer: Reviewer, port: int | None) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    wanted = PORTS[int(reviewer.library, 16) % len(PORTS)] if port is None else port
    try:
        return waitress.create_server(
            create_app(reviewer), host=HOST, port=wanted, threads=_THREADS
        )
    except OSError as error:
        if port is not None:
            raise RetagError(f"cannot listen on port {port}: {error.strerror}") from None
    log.warning("This folder's port, %d, is taken, perhaps by another review of it.", wanted)
    return _listen(reviewer, 0)


def create_app(reviewer: Reviewer) -> Flask:
    app = Flask(__name__)
    # Another site can point a name of its own at this computer, but not these names.
    app.config.update(
        TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=2**27, REVIEWER=reviewer
    )
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    for kind in (HTTPException, RetagError):
        app.register_error_handler(kind, _explain)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.register_blueprint(page)
    return app


def _refuse_other_sites() -> None:
    """Refuse a request that comes from another site.

    Browsers say where a request comes from. A link from elsewhere may only open the page.
    """
    origin = request.host_url.rstrip("/")
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if (foreign or request.headers.get("Origin", origin) != origin) and request.path != "/":
        abort(403, "only the review page may ask this")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _explain(error: Exception) -> Response:
    """Return the error as a reply in plain text.

    Flask logs any other exception, as a fault of ours, and answers 500.
    """
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 422)
    return Response(str(error), status, mimetype="text/plain")
