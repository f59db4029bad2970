"""What an export asks a data set to change, and what it hands back for a person to do."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Literal, NamedTuple

from retag.keywords import clean_text, fold
from retag.sources.source import TagSource


class Correction(NamedTuple):
    """The changes to one photo's labels."""

    replaced: Mapping[str, str | None]
    """By a label's folded name: the label that takes its place, or None if it is removed."""
    added: Sequence[str]
    boxes: Mapping[str, str | None] = MappingProxyType({})
    """By a box's key: its new class, or None if the box is removed. This wins over `replaced`."""
    is_left_out: bool = False
    """Whether the photo is to be no part of the copy."""
    retired: Collection[str] = ()
    """The folded names of those replaced labels that `retag tidy` took off every photo."""

    def of(self, label: str, box: str = "") -> str | None:
        """Return what becomes of a label. It is itself if it stays, and None if it is removed."""
        if box in self.boxes:
            return self.boxes[box]
        return self.replaced.get(fold(clean_text(label)), label)

    def remaining(self, labels: Iterable[str]) -> list[str]:
        """Return the labels after the swaps and the removals, in their order."""
        return [new for label in labels if (new := self.of(label)) is not None]


Corrections = Mapping[str, Correction]
"""By the photo's name in the collection, for the photos that change."""


class Task(NamedTuple):
    """What only a person can do."""

    photo: str
    label: str
    task: Literal["draw a box", "check the relabelled boxes", "name its class"]


class Dataset(TagSource):
    """A source of tags that can write them again in its own form."""

    @abstractmethod
    def write(self, corrections: Corrections, out: Path) -> list[Task]:
        """Write a corrected copy to `out`, and return what is left for a person to do."""


def box_tasks(corrections: Corrections) -> list[Task]:
    """Return the tasks that corrections leave in a data set whose labels are boxes."""
    tasks = []
    for photo, (replaced, added, *_) in corrections.items():
        tasks += [Task(photo, label, "draw a box") for label in added]
        relabelled = filter(None, replaced.values())
        tasks += [Task(photo, label, "check the relabelled boxes") for label in relabelled]
    return tasks
