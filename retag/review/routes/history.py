"""The answers that stand and the steps of the history, and the undoing of those."""

from collections import Counter
from collections.abc import Iterator

from retag.review.reviewer import Reviewer
from retag.review.routes.finding import matcher
from retag.review.routing import route
from retag.review.state.background import update_results
from retag.review.state.run import NotFound
from retag.review.state.suggestions import Reply, Suggestions
from retag.workdir.history.steps import Step, list_steps, set_undone
from retag.workdir.history.verdicts import Entry


@route("POST", "/api/undo")
def undo(reviewer: Reviewer, step: int = 0) -> Reply:
    """Undo a step of any kind; by default the last that is no export or edit in a photo program."""
    with reviewer.reading() as suggestions:
        answers = suggestions.answers.steps.items()
        elsewhere = {number for number, entries in answers if entries[0].manner == "program"}
    standing = {s.number for s in list_steps(reviewer.root) if not s.undone and not s.export}
    step = step or max(standing - elsewhere, default=0)
    return _set_undone(reviewer, step, True) if step else {"photos": []}


@route("POST", "/api/redo")
def redo(reviewer: Reviewer, step: int) -> Reply:
    return _set_undone(reviewer, step, False)


def _set_undone(reviewer: Reviewer, number: int, undone: bool) -> Reply:
    """Undo a step or bring it back, and return the photos and the first tag of its answers."""
    steps = {step.number: step for step in list_steps(reviewer.root)}
    if number not in steps:
        raise NotFound(f"there is no step {number}")
    if steps[number].keywords:
        with reviewer.writer.holding() as work:
            set_undone(reviewer.root, number, undone)
            update_results(work)
    else:
        set_undone(reviewer.root, number, undone)
        reviewer.writer.write_soon()
    with reviewer.reading() as suggestions:
        run, verdicts = (
            suggestions.run,
            [e.verdict for e in suggestions.answers.steps.get(number, ())],
        )
        shown = (run.photos[run.rows[p]] if p in run.rows else p for p, *_ in verdicts)
        tag = suggestions.state(verdicts[0].tag).name if verdicts else None
        return reviewer.status_as_read() | {"photos": list(dict.fromkeys(shown)), "tag": tag}


@route("GET", "/api/history")
def search_history(
    suggestions: Suggestions, words: str = "", answers: int = 600, steps: int = 40
) -> Reply:
    """Return the newest `answers` that stand, the newest `steps`, and how many there are of each.

    Each of `words` must be in the name of the tag or of the photo.
    """
    wanted = [matcher(word, whole=False) for word in words.split()]

    def matches(tag: str, photo: str) -> bool:
        return all(has_word(f"{tag} {photo}") for has_word in wanted)

    found = [
        (entry.step, tag, row)
        for tag in suggestions.tags()
        for row, entry in tag.answers.entries.items()
        if matches(tag.name, entry.verdict.photo)
    ]
    found.sort(key=lambda answer: -answer[0])
    listed = [
        step
        for step in reversed(list_steps(suggestions.run.work.root))
        if any(matches(*names) for names in _names_in(suggestions, step))
    ]
    return {
        "answers": [suggestions.card(tag, row) for _, tag, row in found[:answers]],
        "total": len(found),
        "steps": [_step(suggestions, step) for step in listed[:steps]],
        "totalSteps": len(listed),
    }


def _names_in(suggestions: Suggestions, step: Step) -> Iterator[tuple[str, str]]:
    """Yield the pairs of names by which a step is found."""
    for entry in suggestions.answers.steps.get(step.number, ()):
        yield entry.verdict.tag, entry.verdict.photo
    yield from ((old, new or "") for old, new in (step.keywords or {}).items())
    yield from ((keyword, target) for keyword, target in step.refusals or ())
    yield from ((tag, value) for part in (step.rulings or {}).values() for tag, _, value in part)
    if step.export:
        yield "export", ""


def _step(suggestions: Suggestions, step: Step) -> Reply:
    entries, rows = suggestions.answers.steps.get(step.number, []), suggestions.run.rows
    cells = {(rows.get(e.verdict.photo, e.verdict.photo), e.verdict.tag): e for e in entries}
    said = Counter(map(_answer_in_words, cells.values()))
    return step._asdict() | {
        "tags": list(dict.fromkeys(entry.verdict.tag for entry in entries)),
        "photo": next((e.verdict.photo for e in entries if e.verdict.photo in rows), None),
        "manner": entries[0].manner if entries else None,
        **{answer: said[answer] for answer in ("yes", "no", "passed", "withdrawn")},
    }


def _answer_in_words(entry: Entry) -> str:
    if entry.verdict.present is None:
        return "passed" if entry.manner == "check" else "withdrawn"
    return "yes" if entry.verdict.present else "no"
