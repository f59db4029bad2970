"""The page's requests. What changes anything is posted as JSON, which no foreign form can send."""

from typing import Any, cast, get_args

from flask import Blueprint, Response, jsonify, request
from werkzeug.exceptions import BadRequest, NotFound

from retag.photos.thumbnail import thumbnail
from retag.review import exporting, suspects
from retag.review.answering.saving import Answer
from retag.review.browsing import finding, photos
from retag.review.browsing.history import search_history
from retag.review.reviewer import Reviewer
from retag.review.state.answers import checked_tag
from retag.review.state.run import OutOfDate
from retag.review.tidying import Tidying
from retag.sources.folder import stamp
from retag.tidy.changes import Change
from retag.workdir.history.rulings import Ruling

SIZES = {"small": 320, "medium": 640, "large": 1400}
FOUND, SUSPECTS, ANSWERS, STEPS = 120, 30, 600, 40
"""So many are listed, unless the page asks for more."""


def routes(reviewer: Reviewer) -> Blueprint:
    page = Blueprint("review", __name__)

    @page.before_request
    def same_library() -> None:
        if request.headers.get("Retag-Library", reviewer.library) != reviewer.library:
            raise OutOfDate("this address now serves another work folder")

    for add in (_reading, _browsing, _answering, _suspecting, _tidying, _exporting):
        add(page, reviewer)
    return page


def _reading(page: Blueprint, reviewer: Reviewer) -> None:
    @page.get("/api/status")
    def status() -> Response:
        return jsonify(reviewer.status())

    @page.get("/api/tags")
    def tags() -> Response:
        return jsonify(reviewer.overview())

    @page.get("/api/tag")
    def tag() -> Response:
        return jsonify(reviewer.summary(request.args["tag"]))

    @page.get("/api/suggestions")
    def suggestions_of_tag() -> Response:
        return jsonify(reviewer.suggestions(request.args["tag"]))

    @page.get("/api/why")
    def why() -> Response:
        with reviewer.reading() as suggestions:
            photo, tag = request.args["photo"], suggestions.known(request.args["tag"])
            explainer, by_name = reviewer.explainer, suggestions.is_known_by_name(tag)
            reasons = photos.why(suggestions, explainer, photo, tag)
        # The model may have to be loaded for this, so no answer waits for it.
        where = explainer.where_seen(suggestions.run.row(photo), tag) if by_name else None
        return jsonify(reasons | {"where": where})

    @page.get("/api/round")
    def next_round() -> Response:
        skipped = set(request.args.getlist("skip"))
        with reviewer.reading() as suggestions:
            among = [tag for tag in suggestions.tags() if tag not in skipped]
            tag, purpose = request.args.get("tag"), request.args.get("purpose")
            return jsonify(reviewer.round(tag, purpose, among))

    @page.get("/picture/<size>")
    def picture(size: str) -> Response:
        if size not in SIZES:
            raise NotFound(f"a picture's size is one of {', '.join(SIZES)}")
        path = reviewer.path(request.args["photo"])
        version = stamp(path)
        if version and version in request.if_none_match:
            return Response(status=304)
        response = Response(thumbnail(path, SIZES[size]), mimetype="image/jpeg")
        response.set_etag(version)
        return response


def _browsing(page: Blueprint, reviewer: Reviewer) -> None:
    @page.get("/api/search")
    def search() -> Response:
        """Reply with the photos that fit, as they stand to a `tag`; if `open`, those lacking it."""
        words, like = request.args.get("words", ""), request.args.get("like")
        with reviewer.reading() as suggestions:
            named = finding.find_named(suggestions, words) if like is None else {}
            repair, rows = suggestions.repair, list(named)
        if like is not None:
            rows = finding.rank(suggestions.rescorer.alike(suggestions.run.row(like)), named)
        elif suggestions.run.reads_text:  # no answer waits while the model is loaded
            rows = finding.rank(suggestions.rescorer.search(repair, words.strip()), named)
        with reviewer.reading():
            tag = request.args.get("tag", "").strip()
            if tag and "open" in request.args:
                state = suggestions.state(checked_tag(tag))
                having = state.owned | state.fixed
                rows = [row for row in state.waiting(rows) if row not in having]
            shown = rows[: _count("count", FOUND)]
            unmarked = [{"photo": suggestions.run.photos[row]} for row in shown]
            cards = [suggestions.card(checked_tag(tag), row) for row in shown] if tag else unmarked
        items = [card | {"named": named.get(row)} for row, card in zip(shown, cards, strict=True)]
        return jsonify({"items": items, "named": len(named), "total": len(rows)})

    @page.get("/api/folders")
    def folders() -> Response:
        with reviewer.reading() as suggestions:
            return jsonify(photos.folders(suggestions))

    @page.get("/api/folder")
    def folder() -> Response:
        with reviewer.reading() as suggestions:
            return jsonify(photos.in_folder(suggestions, request.args["folder"]))

    @page.get("/api/photo")
    def photo() -> Response:
        with reviewer.reading() as suggestions:
            return jsonify(photos.tags_on(suggestions, request.args["photo"]))

    @page.get("/api/history")
    def history() -> Response:
        counts = _count("answers", ANSWERS), _count("steps", STEPS)
        with reviewer.reading() as suggestions:
            return jsonify(search_history(suggestions, request.args.get("words", ""), *counts))


def _answering(page: Blueprint, reviewer: Reviewer) -> None:
    @page.post("/api/answers")
    def answers() -> Response:
        """Save `answers` as one step.

        Each is a photo, whether it shows the `tag`, the answer that this replaces, and perhaps
        another tag. A round also sends its `least`, and the questions that were `passed`.
        """
        match request.get_json():
            case {"manner": "seen" | "check" | "bulk" as manner, "answers": list(given), **more}:
                tag, passed, least = more.get("tag"), more.get("passed", []), more.get("least")
                if isinstance(passed, list) and isinstance(least, int | float | None):
                    said, unsaid = ([_answer(row, tag) for row in rows] for rows in (given, passed))
                    return jsonify(reviewer.save(said, manner, unsaid, _basis(), least))
        raise BadRequest("expected a manner and answers")

    @page.post("/api/accept-rest")
    def accept_rest() -> Response:
        match request.get_json():
            case {"tag": str(tag), "check": dict(check)}:
                return jsonify(reviewer.accept_rest(tag, check))
        raise BadRequest("expected a tag and its check")

    @page.post("/api/verdicts")
    def verdicts() -> Response:
        """Save a program's verdicts, which replace whatever was said before."""
        match request.get_json():
            case {"tag": str(tag), "verdicts": pairs}:
                with reviewer.reading() as suggestions:
                    return jsonify(
                        reviewer.answer(suggestions.known(tag), _pairs(pairs))["summary"]
                    )
        raise BadRequest("expected a tag and its verdicts")

    @page.post("/api/undo")
    def undo() -> Response:
        match request.get_json():
            case {"step": int(step)}:
                return jsonify(reviewer.undo(step))
            case {"step": _}:
                raise BadRequest("a step is a number")
        return jsonify(reviewer.undo())

    @page.post("/api/redo")
    def redo() -> Response:
        match request.get_json():
            case {"step": int(step)}:
                return jsonify(reviewer.undo(step, undone=False))
        raise BadRequest("expected a step")

    @page.post("/api/rulings")
    def make_ruling() -> Response:
        """Make or withdraw a ruling. `shown` are all rulings as the page had them."""
        match request.get_json():
            case {"ruling": ruling, "stands": bool(stands), "shown": shown}:
                ruling, *shown = map(Ruling._make, [*_triples([ruling]), *_triples(shown)])
                return jsonify(reviewer.rule(ruling, stands, shown, _basis()))
        raise BadRequest("expected a ruling, whether it stands, and the rulings that were shown")


def _suspecting(page: Blueprint, reviewer: Reviewer) -> None:
    @page.get("/api/suspects")
    def queue() -> Response:
        if (name := request.args.get("queue", "wrong")) not in get_args(suspects.Queue):
            raise BadRequest(f"a queue is one of {', '.join(get_args(suspects.Queue))}")
        with reviewer.reading() as suggestions:
            queue = cast(suspects.Queue, name)
            found = suspects.find_suspects(suggestions, queue) if suggestions.learns else []
            shown = [suspects.describe(suggestions, f) for f in found[: _count("count", SUSPECTS)]]
            likely = suggestions.repair.remove.nnz
        return jsonify({"suspects": shown, "total": len(found), "likely": likely})

    @page.post("/api/suspects")
    def answer_suspect() -> Response:
        """Save the answers on a suspect, and reply with its next rival.

        Each answer is a tag that had none, and whether the photo shows it. If it shows none of
        them, the reply has the `next` rival: of the `offers` that are left, or any other class.
        """
        match request.get_json():
            case {"photo": str(photo), "answers": said, "offers": offers} if _are_texts(offers):
                with reviewer.reading() as suggestions:
                    reply = reviewer.answer_photo(photo, _pairs(said), _basis())
                    is_open = suggestions.learns and not any(present for _, present in said)
                    row = suggestions.run.row(photo)
                    rival = is_open and suspects.next_rival(suggestions, row, offers)
                    following = rival and suspects.describe(suggestions, rival)
                    return jsonify(reply | {"next": following})
        raise BadRequest("expected a photo and answers on its tags")


def _tidying(page: Blueprint, reviewer: Reviewer) -> None:
    tidying = Tidying(reviewer)

    @page.get("/api/keywords")
    def plan() -> Response:
        return jsonify(tidying.plan())

    @page.post("/api/keywords")
    def change_keywords() -> Response:
        match request.get_json():
            case {"changes": changes, "revision": str(revision)}:
                return jsonify(
                    tidying.apply(
                        [Change(name, action, into) for name, action, into in _triples(changes)],
                        revision,
                    )
                )
        raise BadRequest("expected changes, and the revision that was shown")


def _exporting(page: Blueprint, reviewer: Reviewer) -> None:
    @page.get("/api/unexported")
    def unexported() -> Response:
        return jsonify(exporting.unexported(reviewer))

    @page.get("/api/export")
    def export_state() -> Response:
        return jsonify(exporting.export_state(reviewer))

    @page.post("/api/export")
    def export() -> Response:
        """Gives a preview. With the `token` of one, it writes what that has shown."""
        match request.get_json():
            case {
                "action": "sidecars" | "embed" | "retract" | "undo" as action,
                "changes": str(changes),
                "token": str() | None as token,
            }:
                return jsonify(exporting.export(reviewer, action, changes, token))
        raise BadRequest("expected an action, a choice of changes, and a token or null")


def _count(name: str, default: int) -> int:
    return max(request.args.get(name, default, int), 0)


def _basis() -> int | None:
    if not isinstance(basis := request.get_json().get("basis"), int | None):
        raise BadRequest("a basis is the number of a step")
    return basis


def _answer(row: Any, usual_tag: Any) -> Answer:
    match [*row, usual_tag][:4] if isinstance(row, list) else row:
        case [str(photo), bool() | None as present, bool() | None as was, str(tag)]:
            return Answer(photo, tag, present, was)
    raise BadRequest("an answer is a photo, true, false or null twice, and a tag")


def _pairs(rows: Any) -> list[tuple[str, bool | None]]:
    if not isinstance(rows, list) or any(not isinstance(r, list) or len(r) != 2 for r in rows):
        raise BadRequest("expected pairs of a name and true, false or null")
    return [(a.photo, a.present) for a in (_answer([*row, None], "") for row in rows)]


def _are_texts(texts: Any) -> bool:
    return isinstance(texts, list) and all(isinstance(text, str) for text in texts)


def _triples(rows: Any) -> list[list[str]]:
    if isinstance(rows, list) and all(_are_texts(row) and len(row) == 3 for row in rows):
        return rows
    raise BadRequest("expected a list in which each entry is three texts")
