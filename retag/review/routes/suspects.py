"""The likeliest errors of the whole library, in one queue."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from retag.keywords import Role
from retag.methods.suspects.ranking import LIKELY, MAX_RIVALS, Finding, Rival, rank_errors
from retag.review.reviewer import Reviewer
from retag.review.routes.answering import Answer, save
from retag.review.routing import route
from retag.review.state.rescoring import Repair, marked
from retag.review.state.suggestions import Reply, Suggestions

Queue = Literal["all", "wrong", "missing", "unsure"]
"""`wrong` has wrong tags, swaps and outliers, and `missing` missing tags, the likeliest first.
`unsure` has both, the least sure first. `all` is `unsure` after the likely ones of `wrong`."""
LEAST_DOUBT = 0.1
"""The probability of error from which a tag is a suspect, and a rival is offered."""
SPARE = 300
"""So many more cells are ranked than are shown, since some turn out to be part of a swap."""


@route("GET", "/api/suspects")
def list_suspects(suggestions: Suggestions, queue: Queue = "wrong", count: int = 30) -> Reply:
    found, unranked = _find_suspects(suggestions, queue, count) if suggestions.learns else ([], 0)
    shown = [_describe(suggestions, finding) for finding in found[:count]]
    likely = suggestions.repair.remove.nnz
    return {"suspects": shown, "total": len(found) + unranked, "likely": likely}


@route("POST", "/api/suspects")
def answer_suspect(
    reviewer: Reviewer,
    suggestions: Suggestions,
    photo: str,
    answers: list[tuple[str, bool | None]],
    offers: list[str],
    basis: int | None = None,
) -> Reply:
    """Save the answers on a suspect: each a tag that had none, and whether the photo shows it.

    If it shows none of them, the reply has the `next` rival: of the `offers` that are left, or any
    other class.
    """
    said = [Answer(photo, present, None, tag) for tag, present in answers]
    reply = save(reviewer, suggestions, said, "seen", basis=basis)
    is_open = suggestions.learns and not any(present for _, present in answers)
    rival = is_open and _next_rival(suggestions, suggestions.run.row(photo), offers)
    return reply | {"next": rival and _describe(suggestions, rival)}


def _find_suspects(suggestions: Suggestions, queue: Queue, count: int) -> tuple[list[Finding], int]:
    """Return at least the first `count` of the queue, and how many more cells are in doubt."""
    repair, run = suggestions.repair, suggestions.run
    rows, unranked = run.readable.copy(), 0
    unlisted = run.dataset.unlisted if run.dataset else ()
    rows[[run.rows[photo] for photo in unlisted if photo in run.rows]] = False
    if not run.one_each:
        rows, unranked = _worth_ranking(repair, queue, rows, count + SPARE)
    findings = rank_errors(
        repair.scores,
        repair.given,
        min_probability=LEAST_DOUBT,
        one_each=run.one_each,
        answered=repair.answered,
        tags=repair.suggested,
        rows=rows,
    ).findings
    kinds = {"wrong": ("wrong", "swap", "outlier"), "missing": ("missing",)}.get(queue)
    chosen = (found for found in findings if not kinds or found.kind in kinds)
    findings = [kept for found in chosen if (kept := _offered(suggestions, found))]
    if queue != "missing":
        findings += _contradicted(suggestions)
    if queue in ("wrong", "missing"):
        return sorted(findings, key=lambda found: -found.probability), unranked
    findings.sort(key=lambda found: abs(found.probability - 0.5))
    if queue == "all":
        findings.sort(
            key=lambda f: -f.probability * (f.kind != "missing" and f.probability > LIKELY)
        )
    return findings, unranked


def _next_rival(suggestions: Suggestions, row: int, offers: Sequence[str]) -> Finding | None:
    """Return what to offer once a picture's suspect was rejected, with these `offers` left.

    A picture that takes one class is offered the next few, however unlikely they seem.
    """
    repair, one = suggestions.repair, slice(row, row + 1)
    if suggestions.run.one_each:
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


def _describe(suggestions: Suggestions, finding: Finding) -> Reply:
    """Return a suspect as the page shows it. `offers` are the tags that the photo may lack.

    Where a photo takes one class, `rejected` are the classes that it has been denied already.
    """
    names, (row, kind, tag, probability, rivals) = suggestions.repair.vocabulary.names, finding
    offers = [Rival(tag, probability), *rivals] if kind == "missing" else rivals
    denied = (suggestions.repair.answered[[row]] < 0).indices
    return {
        "isOutlier": kind == "outlier",
        "rejected": [names[tag] for tag in denied] if suggestions.run.one_each else None,
        "photo": suggestions.run.photos[row],
        "given": None if kind == "missing" else names[tag],
        "probability": round(probability, 4),
        "offers": [
            {"tag": names[offer], "probability": round(chance, 4)} for offer, chance in offers
        ],
    }


def _worth_ranking(
    repair: Repair, queue: Queue, among: np.ndarray, most: int
) -> tuple[np.ndarray, int]:
    """Return the pictures with the `most` cells that head the queue, and the others' cell count."""
    rows, tags, scores, is_given = repair.open_cells
    doubts = np.where(is_given, 1 - scores.astype(float), scores)
    kinds = {"wrong": is_given, "missing": ~is_given}.get(queue, True)
    listed = np.flatnonzero(kinds & among[rows] & (doubts >= LEAST_DOUBT))
    listed = listed[~marked(repair.fixed, rows[listed], tags[listed]) | is_given[listed]]
    places = -doubts if queue in ("wrong", "missing") else abs(doubts - 0.5)
    if queue == "all":
        places = np.where(is_given & (doubts > LIKELY), -doubts, places)
    chosen = np.zeros_like(among)
    chosen[rows[listed[np.argsort(places[listed], kind="stable")[:most]]]] = True
    return chosen, int((~chosen[rows[listed]]).sum())


def _offered(suggestions: Suggestions, finding: Finding) -> Finding | None:
    """Leave out the tags that no run would add: the lesser of two synonyms, or a second one.

    The probability of a swap becomes that of the given tag's being wrong.
    """
    row, covered, leads = finding.row, suggestions.repair.covered, suggestions.repair.leads
    has = set(covered.indices[covered.indptr[row] : covered.indptr[row + 1]].tolist())
    fixed = (k for k in suggestions.run.keywords[row] if k.role in (Role.ANCESTOR, Role.PROTECTED))
    has |= set(map(suggestions.index.key_of, fixed))
    if finding.kind == "missing" and (finding.tag in has or not leads[finding.tag]):
        return None
    rivals = (r for r in finding.rivals if r.tag not in has and leads[r.tag])
    finding = finding._replace(rivals=tuple(rivals))
    if finding.kind != "swap" or suggestions.run.one_each:
        return finding
    doubt = 1 - float(suggestions.repair.scores[row, finding.tag])
    if finding.rivals and finding.rivals[0].probability >= LIKELY:
        return finding._replace(probability=doubt)
    return Finding(row, "wrong", finding.tag, doubt)


def _contradicted(suggestions: Suggestions) -> list[Finding]:
    """Return the removals that rest on a photo's time or position, and not on what it shows."""
    removals, suggested = suggestions.repair.remove.tocoo(), suggestions.repair.suggested
    cells = zip(removals.row.tolist(), removals.col.tolist(), removals.data.tolist(), strict=True)
    return [Finding(row, "wrong", tag, sure) for row, tag, sure in cells if not suggested[tag]]
