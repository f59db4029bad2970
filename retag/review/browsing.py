"""Looking around: by words, by likeness, by folder, and through past answers."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from retag.errors import UsageError
from retag.keywords.keyword import Role, fold
from retag.results.explain import Explainer
from retag.review.suggestions import Suggestions

FOUND, LISTED, STEPS = 120, 600, 40
ALIKE, RELATED = 6, 4
LEAST_RELATED = 0.1
"""Another tag is no reason unless this share of its photos have the suggested one."""


def search(suggestions: Suggestions, words: str, like: str | None) -> list[str]:
    """The photos that are most like one, or best fit the words.

    Where the backbone reads no text, words are looked for in tags and file names.
    """
    run = suggestions.run
    if like is not None:
        scores = suggestions.beliefs.alike(run.row(like))
    elif not words.strip():
        raise UsageError("give some words to look for, or a photo")
    elif run.reads_text:
        scores = suggestions.beliefs.search(words)
    else:
        return [run.photos[row] for row in _named(suggestions, fold(words).split())[:FOUND]]
    return [run.photos[row] for row in np.argsort(-scores, kind="stable")[:FOUND]]


def _named(suggestions: Suggestions, words: list[str]) -> list[int]:
    run, matches = suggestions.run, Counter[int]()
    tags = run.spellings | suggestions.answers.spellings
    for word in words:
        rows = dict.fromkeys(row for photo, row in run.rows.items() if word in fold(photo))
        for tag in (tag for key, tag in tags.items() if word in key):
            state = suggestions.state(tag)
            having = [*sorted(run.carriers(tag)), *state.answers.entries, *state.add]
            rows |= {row: None for row in having if state.answers.present(row) is not False}
        matches.update(list(rows))
    return [row for row, count in matches.items() if count == len(words)]


def marks(suggestions: Suggestions, tag: str, photos: Iterable[str]) -> list[dict[str, Any]]:
    """How each photo stands to a tag, which need not exist yet."""
    return suggestions.cards(tag, map(suggestions.run.row, photos))


def folders(suggestions: Suggestions) -> list[tuple[str, int]]:
    return sorted(Counter(photo.rpartition("/")[0] for photo in suggestions.run.photos).items())


def in_folder(suggestions: Suggestions, folder: str) -> list[str]:
    return [photo for photo in suggestions.run.photos if photo.rpartition("/")[0] == folder]


def tags_on(suggestions: Suggestions, photo: str) -> list[dict[str, Any]]:
    """What is suggested for the photo or was added to it, then its own tags; the surest first."""
    run = suggestions.run
    row = run.row(photo)
    roles = {run.tag_of(keyword): keyword.role for keyword in run.keywords[row]}
    found: list[dict[str, Any]] = []
    for tag in {fold(tag): tag for tag in (*roles, *suggestions.tags())}.values():
        state = suggestions.state(tag)
        if tag in roles or row in state.add or row in state.answers.entries:
            fixed = roles.get(tag) in (Role.ANCESTOR, Role.PROTECTED)
            found.append(suggestions.cards(tag, [row])[0] | {"tag": state.name, "fixed": fixed})
    found.sort(key=lambda card: -(card["confidence"] or 0))
    return sorted(found, key=lambda card: card["action"] == "remove" or card["fixed"])


def why(suggestions: Suggestions, explainer: Explainer, photo: str, tag: str) -> dict[str, Any]:
    """The most alike photos with the tag, and those of the very nearest that are without it."""
    run = suggestions.run
    row, column = run.row(photo), run.vocabulary.find(suggestions.known(tag))
    state, owned = suggestions.state(tag), run.carriers(tag, Role.OWN)
    said = state.answers.teaching
    having = {other for other in owned if said.get(other, True)} | {r for r in said if said[r]}
    order = np.argsort(-suggestions.beliefs.alike(row), kind="stable").tolist()
    order.remove(row)
    related = [] if column is None or row in owned else explainer.related(column, RELATED, row)
    return {
        "alike": [run.photos[other] for other in order if other in having][:ALIKE],
        "without": [run.photos[other] for other in order[:ALIKE] if other not in having],
        "related": [(other, share) for other, share in related if share >= LEAST_RELATED],
        "tags": list(dict.fromkeys(keyword.text for keyword in run.keywords[row])),
    }


def history(suggestions: Suggestions, words: str) -> dict[str, Any]:
    """The answers that stand and the steps that gave them, the newest first.

    Each of `words` must be in the name of the tag or of the photo.
    """
    answers, wanted = suggestions.answers, fold(words).split()

    def matches(tag: str, photo: str) -> bool:
        return all(word in fold(f"{tag} {photo}") for word in wanted)

    found = [
        (entry.step, suggestions.known(tag), row)
        for tag in answers.tags()
        for row, entry in answers.of(tag).entries.items()
        if matches(tag, entry.verdict.photo)
    ]
    found.sort(key=lambda answer: -answer[0])
    steps: list[dict[str, Any]] = []
    for step, entries in reversed(answers.steps.items()):
        if len(steps) < STEPS and any(matches(e.verdict.tag, e.verdict.photo) for e in entries):
            said = Counter(entry.verdict.present for entry in entries)
            tags = list(dict.fromkeys(entry.verdict.tag for entry in entries))
            counts = {"yes": said[True], "no": said[False], "withdrawn": said[None]}
            about = {"step": step, "tags": tags, "manner": entries[0].manner}
            steps.append(about | counts | {"undone": step in answers.undone})
    cards = [suggestions.cards(tag, [row])[0] | {"tag": tag} for _, tag, row in found[:LISTED]]
    return {"answers": cards, "total": len(found), "steps": steps}
