"""What the pipeline asks of a source. A new one fills in one of these, and joins `listing.py`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from retag.keywords import Keyword
from retag.photos.metadata.facts import Facts
from retag.sources.folder import FoundPhoto
from retag.tags.classes import DatasetInfo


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


class TagSource(Protocol):
    """Keywords that are kept apart from the photos."""

    def files(self) -> list[Path]:
        """Return the source's own files.

        It is read again when one of these, or a sidecar, changes.
        """

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging: ...


class Layout(Protocol):
    """A way in which photos lie in a folder."""

    @property
    def tags(self) -> TagSource | None:
        """None if the photos carry their own keywords."""

    def photos(self, names: Sequence[str] | None) -> list[FoundPhoto]:
        """Return all photos, or those named. The stamp of one that has no file is empty."""
