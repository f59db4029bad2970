"""What a run changed, tag by tag."""

import numpy as np

from retag.keywords.keyword import Role
from retag.results.descriptions import describe_tags
from retag.store.decisions import Decisions
from retag.store.features import Features
from retag.store.labels import Labels
from retag.types import Summary, TagSummary
from retag.work import Work
from retag.work.pictures import keywords_by_picture


def summarise(work: Work) -> Summary:
    with work.open(Features) as features:
        photos, skipped = features.photo_count(), features.skipped()
    with work.open(Labels) as labels, work.open(Decisions) as decisions:
        tags, uses = labels.tags(), labels.given_cells().column_counts()
        changes = (
            decisions.counts("add") - _written(work, labels, decisions),
            decisions.counts("remove"),
        )
        columns = [
            part.tolist() for part in (uses, *changes, decisions.aucs(), decisions.visible())
        ]
    return Summary(photos, skipped, list(map(TagSummary, tags, *columns)), describe_tags(work))


def _written(work: Work, labels: Labels, decisions: Decisions) -> np.ndarray:
    """For each tag, how many of its suggested additions are in the files already."""
    vocabulary = labels.vocabulary()
    in_files = {
        (row, column)
        for row, keywords in enumerate(keywords_by_picture(work))
        for keyword in keywords
        if keyword.role == Role.MACHINE and (column := vocabulary.column(keyword)) is not None
    }
    columns = [column for _, column in in_files & decisions.cells("add")] if in_files else []
    return np.bincount(np.array(columns, int), minlength=len(vocabulary))
