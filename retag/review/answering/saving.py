"""From the answers that the page sends to the verdicts of one step, and what those have changed."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from retag.errors import UsageError
from retag.pipeline.queries.rescoring import Repair
from retag.review.state.run import OutOfDate
from retag.review.state.suggestions import Suggestions
from retag.review.state.tag_state import TagState
from retag.workdir.history.verdicts import Manner, Verdict

Step = list[tuple[Verdict, Manner]]
SHOWN = 6
"""So many of the photos that an answer has changed are shown."""


class Answer(NamedTuple):
    photo: str
    tag: str
    present: bool | None
    """None withdraws the earlier answer."""
    was: bool | None = None
    """The answer that the page took to stand."""


def verdicts_of(
    suggestions: Suggestions, state: TagState, answer: Answer, manner: Manner
) -> list[tuple[Verdict, Manner]]:
    """Return the verdicts to store for an answer.

    A RAW and its JPEG each get the verdict, which so outlives either of them. It is stored under
    the names that the tag's answers have, so that it replaces them.
    """
    run, row = suggestions.run, suggestions.run.row(answer.photo)
    if answer.present is False and row in state.fixed:
        raise UsageError(f"“{state.name}” is a person or a heading here, which retag never removes")
    names = state.answers.spellings.get(row, {state.answers.spelling or state.name})
    return [
        (Verdict(photo, run.digests[photo], name, answer.present), manner)
        for photo in run.twins[row]
        for name in sorted(names)
    ]


def require_as_shown(cells: Sequence[tuple[TagState, int, Answer]], manner: Manner) -> None:
    """Raise OutOfDate if an answer would replace one that the page has not shown.

    One in bulk or in a check also needs its suggestion to be open still.
    """
    if changed := sum(s.answers.present(row) not in (a.was, a.present) for s, row, a in cells):
        raise OutOfDate(f"{changed:,} of these had been answered otherwise in the meantime")
    if manner != "seen" and (gone := sum(not state.is_open(row) for state, row, _ in cells)):
        raise OutOfDate(f"{gone:,} of these are answered already, or no longer suggested")


def saved_as(suggestions: Suggestions, step: Step) -> int | None:
    """Return the step that has already said just this, if it is the last word on its cells."""
    answers, cells = suggestions.answers, {verdict[:3] for verdict, _ in step}
    for number, entries in reversed(answers.steps.items()):
        stands = number not in answers.progress.undone
        if stands and any(entry.verdict[:3] in cells for entry in entries):
            return number if {(e.verdict, e.manner) for e in entries} == set(step) else None
    return None


def changed_tags(before: Repair, after: Repair) -> list[str]:
    """Return the tags whose open suggestions differ, in number or in confidence."""

    def totals(repair: Repair) -> set[tuple[str, float, float]]:
        sums = (changes.sum(0).tolist() for changes in (repair.add, repair.remove))
        return set(zip(repair.vocabulary.names, *sums, strict=True))

    return sorted(tag for tag, *_ in totals(after) - totals(before))


def effects(suggestions: Suggestions, before: Repair, tags: Iterable[str]) -> dict[str, Any]:
    """Return the suggestions that have come and gone since `before`, over all tags.

    Those that were answered are left out. `elsewhere` counts the ones beyond `tags`.
    """
    after, photos = suggestions.repair, suggestions.run.photos
    ids = {name: at for at, name in enumerate({*before.vocabulary.names, *after.vocabulary.names})}

    def cells(repair: Repair, part: str) -> np.ndarray:
        rows, columns = getattr(repair, part).nonzero()
        numbers = np.array([ids[name] for name in repair.vocabulary.names], np.int64)
        return rows.astype(np.int64) * len(ids) + numbers[columns]

    answered = np.append(cells(before, "answered"), cells(after, "answered"))
    asked = [ids[tag] for tag in tags if tag in ids]

    def described(these: np.ndarray, others: np.ndarray) -> dict[str, Any]:
        changed = np.sort(these[~np.isin(these, np.append(others, answered))])
        rows, is_asked = changed // len(ids), np.isin(changed % len(ids), asked)
        shown = rows[is_asked][:: max(is_asked.sum() // SHOWN, 1)][:SHOWN].tolist()
        counts = {"count": len(changed), "elsewhere": int((~is_asked).sum())}
        return counts | {"photos": [photos[row] for row in dict.fromkeys(shown)]}

    added, removed = ([cells(r, part) for r in (before, after)] for part in ("add", "remove"))
    return {
        "gained": described(*added[::-1]),
        "lost": described(*added),
        "doubted": described(*removed[::-1]),
        "cleared": described(*removed),
    }
