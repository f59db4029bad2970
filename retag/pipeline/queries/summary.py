"""Counts what a run suggests, tag by tag."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from retag.keywords import Role, fold
from retag.pipeline.queries.descriptions import describe_tags
from retag.settings import SURE
from retag.types import OwnerErrors, Summary, TagSummary
from retag.workdir import plan
from retag.workdir.artifacts.columns import Cells
from retag.workdir.artifacts.decisions import Decisions
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import Scores
from retag.workdir.pictures import Cell, keywords_by_picture, verdict_cells
from retag.workdir.work import Work

OFTEN = 0.08
"""A tag is often given in place of another if this share of its uses are."""


def summarise(work: Work) -> Summary:
    """Return the summary of the last run. A suggestion that is answered or exported is left out."""
    with work.open(Features) as features:
        photos, skipped = features.photo_count(), features.skipped()
        reads_text = features.reads_text()
    with work.open(Labels) as labels, work.open(Decisions) as decisions:
        vocabulary, uses = labels.vocabulary(), labels.given_cells().column_counts()
        additions, removals = decisions.cells("add"), decisions.cells("remove")
        confidences = decisions.confidences("add")
        aucs, visible = decisions.aucs(), decisions.visible()

    roles: dict[Cell, Role] = {}
    unlisted: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    keywords = keywords_by_picture(work)
    column_of = {word: vocabulary.column(word) for word in set().union(*keywords)}
    for row, carried in enumerate(keywords):
        for keyword in carried:
            if (column := column_of[keyword]) is not None:
                roles[row, column] = keyword.role
            elif keyword.role == Role.OWN:
                unlisted[spellings.setdefault(fold(keyword.text), keyword.text)] += 1

    answers = verdict_cells(work, vocabulary)
    settled = [*answers, *(cell for cell, role in roles.items() if role == Role.MACHINE)]
    is_open = _not_among(additions, settled)
    added, removed = (
        np.bincount(cells.columns[chosen], minlength=len(vocabulary))
        for cells, chosen in ((additions, is_open), (removals, _not_among(removals, settled)))
    )
    columns = (part.tolist() for part in (uses, added, removed, aucs, visible))
    sure = int((confidences[is_open].astype(float).round(3) >= SURE).sum())
    return Summary(
        photos,
        skipped,
        list(map(TagSummary, vocabulary.names, *columns)),
        describe_tags(work),
        sure=sure if plan.rule(work.settings) == "likely" else None,
        answered=sum(present != (cell in roles) for cell, present in answers.items()),
        unlisted=[keyword for keyword, _ in unlisted.most_common()],
        is_dataset=work.dataset() is not None,
        reads_text=reads_text,
        label_hints=[] if vocabulary or any(keywords) else _label_hints(work),
        owner=_owner_errors(work, vocabulary.names, visible),
    )


def _owner_errors(work: Work, tags: Sequence[str], is_learned: np.ndarray) -> OwnerErrors | None:
    with work.open(Scores) as scores:
        if not (stored := scores.model("mistakes.")):
            return None
    uses, wrong, missed, swaps = (
        stored[f"mistakes.{name}"] * is_learned[: len(stored["mistakes.uses"])]
        for name in ("uses", "wrong", "missed", "swaps")
    )
    if not uses.any():
        return None
    often = [tag for tag in np.argsort(-swaps) if swaps[tag] >= max(5, OFTEN * uses[tag])]
    true = uses.sum() - wrong.sum() + missed.sum()
    confusions = [(tags[tag], tags[stored["mistakes.in_place_of"][tag]]) for tag in often]
    return OwnerErrors(float(wrong.sum() / uses.sum()), float(missed.sum() / true), confusions)


def _label_hints(work: Work) -> list[str]:
    from retag.sources.datasets.hints import label_hints

    if work.settings.tags or work.settings.tags_from:
        return []
    with work.open(Features) as features:
        return label_hints(work.source, features.photos())


def _not_among(cells: Cells, others: list[Cell]) -> np.ndarray:
    """Return a boolean for each of `cells`: whether it is absent from `others`."""
    width = cells.shape[1]
    numbers = [row * width + column for row, column in others]
    return ~np.isin(cells.rows * width + cells.columns, numbers)
