"""Asking and answering, and the rules by which no answer is lost or invented.

An answer names its photo, and what the page took the earlier answer to be. An answer in bulk holds
only for suggestions that are still open. If either is out of date, nothing of the step is saved.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from retag.errors import UsageError
from retag.review.reviewer import Reviewer
from retag.review.routing import route
from retag.review.state.rescoring import Repair
from retag.review.state.run import OutOfDate, Run
from retag.review.state.suggestions import Reply, Suggestions
from retag.review.state.tag_state import TagState
from retag.workdir.history.rounds import note_round
from retag.workdir.history.verdicts import Manner, Verdict, record_step

SHOWN = 6
"""So many of the photos that an answer has changed are shown."""


class Answer(NamedTuple):
    photo: str
    present: bool | None
    """Whether the photo shows the tag. None withdraws the earlier answer."""
    was: bool | None
    """The answer that the page took to stand."""
    tag: str


@route("GET", "/api/round")
def next_round(
    reviewer: Reviewer,
    suggestions: Suggestions,
    tag: str | None = None,
    purpose: str = "",
    skip: Sequence[str] = (),
) -> Reply:
    """Return the next round for `tag`, or else the guide's on any tag but those to `skip`.

    A tag's `purpose` may be teach or check. The guide's may be more, to go on past its end.
    """
    guide = reviewer.guide
    if tag is None:
        among = [state for state in suggestions.tags() if state.name not in skip]
        chosen = guide.next_round(among, goes_on=purpose == "more")
    else:
        choose = {"teach": guide.teach, "check": guide.check}.get(purpose, guide.round_for)
        chosen = choose(suggestions.typed(tag))
    return {
        "basis": suggestions.run.basis,
        "purpose": chosen.purpose,
        "worth": chosen.worth,
        "least": chosen.least,
        "left": chosen.left,
        "done": len(suggestions.rounds),
        "summary": chosen.tag and suggestions.summary(chosen.tag),
        "items": [suggestions.question(*question) for question in chosen.questions],
    }


@route("POST", "/api/verdicts")
def save_verdicts(
    reviewer: Reviewer, suggestions: Suggestions, tag: str, verdicts: list[tuple[str, bool | None]]
) -> Reply:
    """Save a program's answers on one tag, which replace whatever was said before."""
    state, row = suggestions.known(tag), suggestions.run.row
    answers = [
        Answer(photo, present, state.answers.present(row(photo)), state.name)
        for photo, present in verdicts
    ]
    save(reviewer, suggestions, answers, "seen")
    return suggestions.summary(suggestions.state(state.name))


@route("POST", "/api/accept-rest")
def accept_rest(reviewer: Reviewer, suggestions: Suggestions, tag: str, check: dict) -> Reply:
    """Accept the additions of which `check` speaks, if it is still the tag's check."""
    state, photos = suggestions.known(tag), suggestions.run.photos
    if not state.check or state.check._asdict() != check:
        raise OutOfDate("the suggestions have changed since they were checked")
    rest = [Answer(photos[row], True, None, tag) for row in state.waiting(state.check_order)]
    return save(reviewer, suggestions, rest, "bulk", least=math.inf)


@route("POST", "/api/answers")
def save(
    reviewer: Reviewer,
    suggestions: Suggestions,
    answers: list[Answer],
    manner: Literal["seen", "check", "bulk"],
    passed: Sequence[Answer] = (),
    basis: int | None = None,
    least: int | float | None = None,
) -> Reply:
    """Save answers as one step, learn from it, and return what that has changed.

    `passed` are the questions of a round of which the owner could not tell, and `least` is as
    the round gave it. `basis` is that of the page, which may not have heard of a change to the
    keywords yet. A step that is sent again is saved once.
    """
    run, before = suggestions.run, suggestions.repair
    follows = reviewer.status_as_read()["revision"]
    named = dict.fromkeys(answer.tag for answer in (*answers, *passed))
    states = {tag: suggestions.typed(tag, basis) for tag in named}
    said: list[tuple[Answer, Manner]] = [(answer, manner) for answer in answers]
    said += [(a, "check") for a in passed if states[a.tag].waiting([run.row(a.photo)])]
    stored = [(a.tag, v, how) for a, how in said for v in _verdicts(run, states[a.tag], a)]
    step = [(verdict, how) for _, verdict, how in stored]
    if not (number := suggestions.answers.saved_as(step)) and step:
        _require_as_shown(run, states, answers, manner)
        if basis not in (None, run.basis):  # so it counts as given before the change
            step = [(verdict._replace(tag=tag), how) for tag, verdict, how in stored]
        number = record_step(reviewer.root, step, run.basis if basis is None else basis)
        reviewer.writer.write_soon()
        suggestions.sync()
    tags = [suggestions.state(state.name) for state in states.values()]
    if number and least is not None:
        settled = [t.name for t in tags if least == math.inf or reviewer.guide.settles(t, least)]
        note_round(reviewer.root, number, run.features, settled)
        suggestions.read_rounds()
    return {
        **reviewer.status_as_read(),
        **_effects(run, before, suggestions.repair, [tag.name for tag in tags]),
        # The page reads everything again if it has missed another step.
        "follows": suggestions.answers.progress.last == number and follows,
        "step": number,
        "tags": [suggestions.summary(tag) for tag in suggestions.tags()],
        "summary": suggestions.summary(tags[0]) if len(tags) == 1 else None,
    }


def _verdicts(run: Run, tag: TagState, answer: Answer) -> list[Verdict]:
    """Return the verdicts to store for an answer.

    A RAW and its JPEG each get the verdict, which so outlives either of them. It is stored under
    the names that the tag's answers have, so that it replaces them.
    """
    row = run.row(answer.photo)
    if answer.present is False and row in tag.fixed:
        raise UsageError(f"“{tag.name}” is a person or a heading here, which retag never removes")
    names = tag.answers.spellings.get(row, {tag.answers.spelling or tag.name})
    return [
        Verdict(photo, run.digests[photo], name, answer.present)
        for photo in run.twins[row]
        for name in sorted(names)
    ]


def _require_as_shown(
    run: Run, tags: dict[str, TagState], answers: list[Answer], manner: Manner
) -> None:
    """Raise OutOfDate if an answer would replace one that the page has not shown.

    One in bulk or in a check also needs its suggestion to be open still.
    """
    cells = [(tags[answer.tag], run.row(answer.photo), answer) for answer in answers]
    if changed := sum(t.answers.present(row) not in (a.was, a.present) for t, row, a in cells):
        raise OutOfDate(f"{changed:,} of these had been answered otherwise in the meantime")
    if manner != "seen" and (gone := sum(not tag.is_open(row) for tag, row, _ in cells)):
        raise OutOfDate(f"{gone:,} of these are answered already, or no longer suggested")


def _effects(run: Run, before: Repair, after: Repair, tags: list[str]) -> Reply:
    """Return the suggestions that have come and gone, over all tags.

    Those that were answered are left out. `elsewhere` counts the ones beyond `tags`.
    """
    ids = {name: at for at, name in enumerate({*before.vocabulary.names, *after.vocabulary.names})}

    def cells(repair: Repair, part: str) -> np.ndarray:
        rows, columns = getattr(repair, part).nonzero()
        numbers = np.array([ids[name] for name in repair.vocabulary.names], np.int64)
        return rows.astype(np.int64) * len(ids) + numbers[columns]

    answered = np.append(cells(before, "answered"), cells(after, "answered"))
    asked = [ids[tag] for tag in tags if tag in ids]

    def described(these: np.ndarray, others: np.ndarray) -> Reply:
        changed = np.setdiff1d(np.setdiff1d(these, others, assume_unique=True), answered)
        rows, is_asked = changed // len(ids), np.isin(changed % len(ids), asked)
        shown = rows[is_asked][:: max(is_asked.sum() // SHOWN, 1)][:SHOWN].tolist()
        counts = {"count": len(changed), "elsewhere": int((~is_asked).sum())}
        return counts | {"photos": [run.photos[row] for row in dict.fromkeys(shown)]}

    added, removed = ([cells(r, part) for r in (before, after)] for part in ("add", "remove"))
    return {
        "gained": described(*added[::-1]),
        "lost": described(*added),
        "doubted": described(*removed[::-1]),
        "cleared": described(*removed),
    }
