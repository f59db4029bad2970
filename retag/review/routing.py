"""Makes a route of a function. What changes anything is posted as JSON, which no form can send.

A route's parameters are filled by their names. `reviewer` is the server's. `suggestions` are the
present ones, and no other request changes them until the function returns. All others come from
the query or the posted object, and must be what their annotations say.
"""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import Parameter, signature
from types import GenericAlias, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

from flask import Blueprint, Response, current_app, jsonify, request
from werkzeug.exceptions import BadRequest

from retag.review.state.run import OutOfDate

Route = TypeVar("Route", bound=Callable[..., Any])
page = Blueprint("review", __name__)


def route(method: Literal["GET", "POST"], path: str) -> Callable[[Route], Route]:
    def register(function: Route) -> Route:
        page.add_url_rule(path, function.__name__, partial(_respond, function), methods=[method])
        return function

    return register


def _respond(function: Callable[..., Any], **arguments: Any) -> Response:
    reviewer, parameters = current_app.config["REVIEWER"], signature(function).parameters
    if request.headers.get("Retag-Library", reviewer.library) != reviewer.library:
        raise OutOfDate("this address now serves another work folder")
    for name in parameters.keys() - arguments.keys() - {"suggestions"}:
        arguments[name] = reviewer if name == "reviewer" else _argument(parameters[name])
    if "suggestions" in parameters:
        with reviewer.reading() as suggestions:
            return jsonify(function(suggestions=suggestions, **arguments))
    reply = function(**arguments)
    return reply if isinstance(reply, Response) else jsonify(reply)


def _argument(parameter: Parameter) -> Any:
    name, kind = parameter.name, parameter.annotation
    sent = request.get_json() if request.method == "POST" else request.args
    if not isinstance(sent, dict):
        raise BadRequest("expected a JSON object")
    if name not in sent:
        if parameter.default is parameter.empty:
            raise BadRequest(f"the request has no {name}")
        return parameter.default
    if request.method == "POST":
        return _checked(name, sent[name], kind)
    texts = request.args.getlist(name, int if kind is int else str)
    return _checked(name, texts if kind == Sequence[str] or not texts else texts[0], kind)


def _checked(name: str, value: Any, kind: Any) -> Any:
    """Return a value of JSON as a list, a tuple or a plain value of the annotated kind."""
    form, parts = get_origin(kind), get_args(kind)
    if hasattr(kind, "_fields"):
        fields = GenericAlias(tuple, tuple(kind.__annotations__.values()))
        return kind(*_checked(name, value, fields))
    if form in (list, Sequence) and isinstance(value, list):
        return [_checked(name, item, parts[0]) for item in value]
    if form is tuple and isinstance(value, list) and len(value) == len(parts):
        return tuple(map(partial(_checked, name), value, parts))
    is_plain = form in (None, UnionType)
    if (is_plain and isinstance(value, kind)) or (form is Literal and value in parts):
        return value
    expected = str(kind) if form else kind.__name__
    raise BadRequest(f"in {name}, {value!r:.60} is no {expected.removeprefix('typing.')}")
