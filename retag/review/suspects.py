"""The likeliest errors of the whole library, in one queue."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from scipy import sparse

from retag.keywords import Role
from retag.methods.meanings import pooled
from retag.methods.suspects.ranking import LIKELY, MAX_RIVALS, Finding, Rival, rank_errors
from retag.review.state.suggestions import Suggestions

Queue = Literal["all", "wrong", "missing", "unsure"]
"""`wrong` has wrong tags, swaps and outliers, and `missing` missing tags, the likeliest first.
`unsure` has both, the least sure first. `all` is `unsure` after the likely ones of `wrong`."""
LEAST_DOUBT = 0.1
"""The probability of error from which a tag is a suspect, and a rival is offered."""
MOST_MISSING = 2000
"""Missing tags are ranked on so many pictures at once."""


def find_suspects(suggestions: Suggestions, queue: Queue) -> list[Finding]:
    """Return the queue. The method must give probabilities."""
    repair, dataset = suggestions.repair, suggestions.run.dataset
    one_each = bool(dataset and dataset.one_each)
    rows = suggestions.rescorer.readable.copy()
    unlisted = (suggestions.run.rows.get(photo) for photo in (dataset.unlisted if dataset else ()))
    rows[[row for row in unlisted if row is not None]] = False
    if not one_each:
        rows &= _worth_ranking(suggestions, queue)
    findings = rank_errors(
        repair.scores,
        repair.given,
        min_probability=LEAST_DOUBT,
        one_each=one_each,
        answered=repair.answered,
        tags=repair.suggested,
        rows=rows,
    ).findings
    covered = pooled(repair.given, repair.status.leaders)
    kinds = {"wrong": ("wrong", "swap", "outlier"), "missing": ("missing",)}.get(queue)
    chosen = (found for found in findings if not kinds or found.kind in kinds)
    findings = [kept for found in chosen if (kept := _offered(suggestions, covered, found))]
    if queue != "missing":
        findings += _contradicted(suggestions)
    if queue in ("wrong", "missing"):
        return sorted(findings, key=lambda found: -found.probability)
    findings.sort(key=lambda found: abs(found.probability - 0.5))
    if queue == "all":
        findings.sort(
            key=lambda f: -f.probability * (f.kind != "missing" and f.probability > LIKELY)
        )
    return findings


def next_rival(suggestions: Suggestions, row: int, offers: Sequence[str]) -> Finding | None:
    """Return what to offer once a picture's suspect was rejected, with these `offers` left.

    A picture that takes one class is offered the next few, however unlikely they seem.
    """
    repair, dataset, one = suggestions.repair, suggestions.run.dataset, slice(row, row + 1)
    if dataset and dataset.one_each:
        is_early = (repair.answered[one] < 0).sum() <= MAX_RIVALS
        found = rank_errors(
            repair.scores[one],
            repair.given[one],
            min_probability=0 if is_early else LEAST_DOUBT,
            one_each=True,
            answered=repair.answered[one],
            tags=repair.suggested,
        ).findings
        return next((first._replace(row=row) for first in found if first.kind == "missing"), None)
    states = (state for state in map(suggestions.state, offers) if state.waiting([row]))
    columns = [state.column for state in states if state.column is not None]
    rivals = [Rival(column, float(repair.scores[row, column])) for column in columns]
    return Finding(row, "missing", *rivals[0], tuple(rivals[1:])) if rivals else None


def describe(suggestions: Suggestions, finding: Finding) -> dict[str, Any]:
    """Return a suspect as the page shows it. `offers` are the tags that the photo may lack.

    Where a photo takes one class, `rejected` are the classes that it has been denied already.
    """
    names, (row, kind, tag, probability, rivals) = suggestions.repair.vocabulary.names, finding
    offers = [Rival(tag, probability), *rivals] if kind == "missing" else rivals
    dataset, denied = suggestions.run.dataset, (suggestions.repair.answered[[row]] < 0).indices
    return {
        "isOutlier": kind == "outlier",
        "rejected": [names[tag] for tag in denied] if dataset and dataset.one_each else None,
        "photo": suggestions.run.photos[row],
        "given": None if kind == "missing" else names[tag],
        "probability": round(probability, 4),
        "offers": [
            {"tag": names[offer], "probability": round(chance, 4)} for offer, chance in offers
        ],
    }


def _worth_ranking(suggestions: Suggestions, queue: Queue) -> np.ndarray:
    """Return the pictures that can be near the head of the queue."""
    repair = suggestions.repair
    rows, tags = (repair.given > abs(repair.answered)).nonzero()
    chosen = np.zeros(len(repair.scores), bool)
    if queue != "missing":
        chosen[rows[repair.suggested[tags] & (repair.scores[rows, tags] <= 1 - LEAST_DOUBT)]] = True
    if queue != "wrong":
        lacking = repair.scores * repair.suggested
        lacking[(repair.given + abs(repair.answered)).nonzero()] = 0
        merit = lacking if queue == "missing" else -abs(lacking - 0.5)
        chosen[np.argsort(-merit.max(1, initial=-1), kind="stable")[:MOST_MISSING]] = True
    return chosen


def _offered(
    suggestions: Suggestions, covered: sparse.csr_array, finding: Finding
) -> Finding | None:
    """Leaves out the tags that no run would add: the lesser of two synonyms, or a second one.

    The probability of a swap becomes that of the given tag's being wrong.
    """
    row, leaders = finding.row, suggestions.repair.status.leaders
    has = set(covered.indices[covered.indptr[row] : covered.indptr[row + 1]].tolist())
    fixed = (k for k in suggestions.run.keywords[row] if k.role in (Role.ANCESTOR, Role.PROTECTED))
    has |= set(map(suggestions.index.key_of, fixed))
    if finding.kind == "missing" and (finding.tag in has or leaders[finding.tag] != finding.tag):
        return None
    rivals = (r for r in finding.rivals if r.tag not in has and leaders[r.tag] == r.tag)
    finding = finding._replace(rivals=tuple(rivals))
    if finding.kind != "swap" or (suggestions.run.dataset and suggestions.run.dataset.one_each):
        return finding
    doubt = 1 - float(suggestions.repair.scores[row, finding.tag])
    is_swap = finding.rivals and finding.rivals[0].probability >= LIKELY
    return (
        finding._replace(probability=doubt)
        if is_swap
        else Finding(row, "wrong", finding.tag, doubt)
    )


def _contradicted(suggestions: Suggestions) -> list[Finding]:
    """Return the removals that rest on a photo's time or position, and not on what it shows."""
    removals = suggestions.repair.remove.tocoo()
    cells = zip(removals.row.tolist(), removals.col.tolist(), removals.data.tolist(), strict=True)
    return [
        Finding(row, "wrong", tag, sure)
        for row, tag, sure in cells
        if not suggestions.repair.suggested[tag]
    ]
