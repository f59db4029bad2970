"""What a run changed, tag by tag."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retag.files.store.columns import get_text
from retag.stages.work import Work


class TagSummary(NamedTuple):
    tag: str
    uses: int
    added: int
    removed: int
    skill: float
    """Held-out AUC, from 0.5 for chance to 1; NaN where it is not known."""
    visible: bool


@dataclass(frozen=True)
class Summary:
    """The machine's suggestions, counted by picture, before any verdict."""

    photos: int
    skipped: dict[str, str]
    """Why each unreadable photo was left out."""
    tags: list[TagSummary]

    @property
    def added(self) -> int:
        return sum(tag.added for tag in self.tags)

    @property
    def removed(self) -> int:
        return sum(tag.removed for tag in self.tags)


def summarise(work: Work) -> Summary:
    with work.open("features") as features:
        photos = len(features["photos"])
        skipped = zip(get_text(features, "skipped"), get_text(features, "reasons"), strict=True)
    with work.open("labels") as labels, work.open("decisions") as decisions:
        tags = get_text(labels, "tags")
        counts = [
            np.bincount(matrix["indices"][:], minlength=len(tags)).tolist()
            for matrix in (labels["given"], decisions["add"], decisions["remove"])
        ]
        learned = decisions["skill"][:].tolist(), decisions["visible"][:].tolist()
    return Summary(photos, dict(skipped), list(map(TagSummary, tags, *counts, *learned)))
