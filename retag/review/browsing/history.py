"""The answers that stand and the steps of the history, as the Answers view lists them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from retag.review.browsing.finding import matcher
from retag.review.state.suggestions import Suggestions
from retag.workdir.history.steps import Step, list_steps


def search_history(
    suggestions: Suggestions, words: str, answers: int, steps: int
) -> dict[str, Any]:
    """Return the newest `answers` that stand, the newest `steps`, and how many there are of each.

    Each of `words` must be in the name of the tag or of the photo.
    """
    wanted = [matcher(word, whole=False) for word in words.split()]

    def matches(tag: str, photo: str) -> bool:
        return all(has_word(f"{tag} {photo}") for has_word in wanted)

    found = [
        (entry.step, tag, row)
        for tag in suggestions.tags()
        for row, entry in suggestions.state(tag).answers.entries.items()
        if matches(tag, entry.verdict.photo)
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
    yield from (
        (e.verdict.tag, e.verdict.photo) for e in suggestions.answers.steps.get(step.number, ())
    )
    yield from ((old, new or "") for old, new in (step.keywords or {}).items())
    yield from ((keyword, target) for keyword, target in step.refusals or ())
    yield from ((tag, value) for part in (step.rulings or {}).values() for tag, _, value in part)
    if step.export:
        yield "export", ""


def _step(suggestions: Suggestions, step: Step) -> dict[str, Any]:
    entries, rows = suggestions.answers.steps.get(step.number, []), suggestions.run.rows
    cells = {(rows.get(e.verdict.photo, e.verdict.photo), e.verdict.tag): e for e in entries}
    said = Counter(
        {True: "yes", False: "no", None: "passed" if e.manner == "check" else ""}[e.verdict.present]
        for e in cells.values()
    )
    return step._asdict() | {
        "tags": list(dict.fromkeys(entry.verdict.tag for entry in entries)),
        "photo": next((e.verdict.photo for e in entries if e.verdict.photo in rows), None),
        "manner": entries[0].manner if entries else None,
        "yes": said["yes"],
        "no": said["no"],
        "passed": said["passed"],
        "withdrawn": said[""],
    }
