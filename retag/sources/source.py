"""What the pipeline asks of a source of tags. A new kind of source joins `listing.py`."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError, some_of
from retag.keywords import Keyword
from retag.photos.metadata.facts import Facts
from retag.system.limits import TAG_CHARACTERS
from retag.tags.classes import DatasetInfo

log = logging.getLogger(__name__)


class Catalog(NamedTuple):
    """What a photo program's database knows beyond keywords."""

    program: str
    facts: Mapping[str, Facts]
    """By photo, for each one that it holds."""
    synonyms: Mapping[str, list[str]]
    """By a keyword's text."""


class Tagging(NamedTuple):
    keywords: Mapping[str, list[Keyword]]
    """By photo. Only a catalogue leaves any out: they have the keywords in their own files."""
    catalog: Catalog | None = None
    dataset: DatasetInfo | None = None
    """None unless the keywords are the classes of a data set."""


@dataclass(frozen=True)
class TagSource(ABC):
    """Keywords that are kept apart from the photos, in the file or folder at `path`."""

    path: Path
    root: Path
    photos: Sequence[str]
    """The names of the collection's photos, which are their paths from `root`."""
    are_classes: bool | None = None
    """What the user said of tags that may or may not be a data set's classes."""

    def files(self) -> list[Path]:
        """Return the files whose change has it read again, besides sidecars and that of --tags."""
        return []

    @abstractmethod
    def read(self) -> Tagging: ...

    def warn_of_strays(self, strays: Sequence[str], shown: int = 5) -> None:
        """Name the photos that the source lists and the collection lacks, if there are any."""
        if strays:
            count = f"{len(strays):,} of the photos in {self.path}"
            log.warning("%s match no photo of the collection: %s", count, some_of(strays, shown))


def check_lengths(tags: Iterable[str], subject: str) -> None:
    """Refuse tags that are too long, in a message that starts with `subject`."""
    if any(len(tag) > TAG_CHARACTERS for tag in tags):
        raise RetagError(f"{subject} is over {TAG_CHARACTERS:,} characters long")
