"""The page's requests. What changes anything is posted as JSON, which no foreign form can send."""

from typing import Any

from flask import Blueprint, Response, jsonify, request
from werkzeug.exceptions import BadRequest, NotFound

from retag.photos.thumbnail import thumbnail
from retag.review import browsing
from retag.review.answers import checked_tag
from retag.review.reviewer import OutOfDate, Reviewer
from retag.sources.folder import stamp
from retag.store.rulings import Ruling

SIZES = {"small": 320, "medium": 640, "large": 1400}


def routes(reviewer: Reviewer) -> Blueprint:
    page = Blueprint("review", __name__)

    @page.before_request
    def same_library() -> None:
        if request.headers.get("Retag-Library", reviewer.library) != reviewer.library:
            raise OutOfDate("this address now serves another work folder")

    for add in (_reading, _browsing, _answering, _exporting):
        add(page, reviewer)
    return page


def _reading(page: Blueprint, reviewer: Reviewer) -> None:
    @page.get("/api/pulse")
    def pulse() -> Response:
        return jsonify(reviewer.pulse())

    @page.get("/api/tags")
    def tags() -> Response:
        return jsonify(reviewer.overview())

    @page.get("/api/tag")
    def tag() -> Response:
        return jsonify(reviewer.summary(request.args["tag"]))

    @page.get("/api/suggestions")
    def suggestions() -> Response:
        return jsonify(reviewer.suggestions(request.args["tag"]))

    @page.get("/api/why")
    def why() -> Response:
        return jsonify(reviewer.why(request.args["photo"], request.args["tag"]))

    @page.get("/api/round")
    def next_round() -> Response:
        skipped = set(request.args.getlist("skip"))
        with reviewer.reading() as now:
            among = [tag for tag in now.tags() if tag not in skipped]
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
        photos = reviewer.search(request.args.get("words", ""), request.args.get("like"))
        if not (tag := request.args.get("tag", "").strip()):
            return jsonify([{"photo": photo} for photo in photos])
        with reviewer.reading() as now:
            return jsonify(browsing.marks(now, checked_tag(tag), photos))

    @page.get("/api/folders")
    def folders() -> Response:
        with reviewer.reading() as now:
            return jsonify(browsing.folders(now))

    @page.get("/api/folder")
    def folder() -> Response:
        with reviewer.reading() as now:
            return jsonify(browsing.in_folder(now, request.args["folder"]))

    @page.get("/api/photo")
    def photo() -> Response:
        with reviewer.reading() as now:
            return jsonify(browsing.tags_on(now, request.args["photo"]))

    @page.get("/api/history")
    def history() -> Response:
        with reviewer.reading() as now:
            return jsonify(browsing.history(now, request.args.get("words", "")))


def _answering(page: Blueprint, reviewer: Reviewer) -> None:
    @page.post("/api/answers")
    def answers() -> Response:
        """Each answer is a photo, whether it shows the tag, and the answer that it replaces."""
        match request.get_json():
            case {
                "tag": str(tag),
                "manner": "seen" | "check" | "bulk" as manner,
                "answers": list(given),
            } if all(_is_answer(answer, 3) for answer in given):
                verdicts = [(photo, present) for photo, present, _ in given]
                were = {photo: was for photo, _, was in given}
                check = request.get_json().get("check")
                return jsonify(reviewer.answer(tag, verdicts, manner, were, check))
        raise BadRequest("expected a tag, a manner and answers")

    @page.post("/api/verdicts")
    def verdicts() -> Response:
        """For programs: these replace whatever was said before."""
        match request.get_json():
            case {"tag": str(tag), "verdicts": list(pairs)} if all(_is_answer(p, 2) for p in pairs):
                with reviewer.reading() as now:
                    return jsonify(reviewer.answer(now.known(tag), pairs)["summary"])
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
    def rule() -> Response:
        match request.get_json():
            case {"ruling": [str(tag), str(rule), str(value)], "stands": bool(stands)}:
                return jsonify(reviewer.rule(Ruling(tag, rule, value), stands))
        raise BadRequest("expected a ruling, and whether it stands")


def _exporting(page: Blueprint, reviewer: Reviewer) -> None:
    @page.get("/api/unexported")
    def unexported() -> Response:
        return jsonify(reviewer.unexported())

    @page.post("/api/export")
    def export() -> Response:
        """Writes only what a preview has shown, which its revision names."""
        match request.get_json():
            case {"changes": str(changes), "revision": str(revision)}:
                return jsonify(reviewer.export(changes, revision))
            case {"changes": str(changes)}:
                return jsonify(reviewer.preview(changes))
        raise BadRequest("expected a choice of changes")

    @page.post("/api/export/undo")
    def undo_export() -> Response:
        match request.get_json():
            case {"preview": bool(preview)}:
                return jsonify(reviewer.undo_export(preview))
        raise BadRequest("expected whether this is a preview")


def _is_answer(answer: Any, length: int) -> bool:
    match answer:
        case [str(), *said] if len(answer) == length:
            return all(word is None or isinstance(word, bool) for word in said)
    return False
