"""A work folder together with the settings of one command: all that a stage is given."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from retag.errors import RetagError
from retag.settings import Settings
from retag.tags.classes import DatasetInfo
from retag.workdir.artifacts.artifact import (
    Artifact,
    ArtifactRecord,
    ArtifactTarget,
    MissingArtifact,
)
from retag.workdir.artifacts.chunks import Chunks
from retag.workdir.artifacts.collection import Collection
from retag.workdir.folder import load_settings
from retag.workdir.plan import STAGES

if TYPE_CHECKING:
    from retag.sources.listing import Listing

A = TypeVar("A", bound=Artifact)
CHUNKS = "chunks"


@dataclass(frozen=True)
class Work:
    """A work folder, with the settings and the cores of the command that is running."""

    root: Path
    settings: Settings
    jobs: int = 1
    scheduler: str | None = None
    """The address of a Dask scheduler, to be used in place of this machine's cores."""
    parent: "Work | None" = None

    @classmethod
    def reading(cls, root: Path, jobs: int = 1) -> "Work":
        """Return an existing work folder with the settings that it remembers. Takes no lock."""
        if (settings := load_settings(root)) is None:
            raise not_a_work_folder(root)
        return cls(root.absolute(), settings, jobs)

    def branch(self, name: str, **changes: Any) -> "Work":
        """Return a sub-folder with changed settings. It reuses this one's artifacts that fit."""
        (self.root / name).mkdir(parents=True, exist_ok=True)
        settings = replace(self.settings, **changes)
        return replace(self, root=self.root / name, settings=settings, parent=self)

    @property
    def origin(self) -> "Work":
        """The top work folder, of which this may be a branch. The answers are kept there."""
        return self.parent.origin if self.parent else self

    def own_path(self, name: str) -> Path:
        """Return where this folder itself would keep the named artifact."""
        return self.root / f"{name}.h5"

    def path(self, name: str) -> Path:
        """Return where the named artifact is read from: here, or else in the parent folder."""
        here = self.own_path(name)
        return self.parent.path(name) if self.parent and not here.exists() else here

    def open(self, kind: type[A], name: str = "") -> A:
        """Open the artifact of this class, or the named one. May raise MissingArtifact."""
        if not (path := self.path(name or kind.name)).exists():
            remedy = f"run `retag {STAGES[path.stem].command}` or `retag run` first"
            raise MissingArtifact(f"{self.root} has no {path.name} yet; {remedy}")
        return kind(path)

    def fingerprint(self, name: str) -> str:
        with self.open(Artifact, name) as made:
            return made.fingerprint

    def record(self, name: str) -> ArtifactRecord | None:
        """Return what the named artifact was made from, or None if it must be made anew."""
        with suppress(MissingArtifact), self.open(Artifact, name) as made:
            return made.record
        return None

    def dataset(self) -> DatasetInfo | None:
        """Return what is known of the data set, or None if the tags are ordinary keywords."""
        with self.open(Collection) as collection:
            return collection.dataset()

    def target(self, record: ArtifactRecord) -> ArtifactTarget:
        """Return where in this folder the artifact of `record` is to be written."""
        return ArtifactTarget(self.own_path(record.artifact), record)

    @property
    def source(self) -> Path:
        return Path(self.settings.source or "")

    def chunks(self, record: ArtifactRecord, key: str | None = None) -> Chunks:
        """Return the finished parts of a stage. The runner deletes them when the stage ends."""
        return Chunks(self.root / CHUNKS / record.artifact, key or record.key)

    @cached_property
    def listing(self) -> "Listing":
        """The photos and tag files of the source, which are listed once for each command."""
        from retag.sources.listing import list_collection

        return list_collection(self.settings)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the listing, which is large and which no worker process needs."""
        return {name: value for name, value in vars(self).items() if name != "listing"}


def not_a_work_folder(root: Path) -> RetagError:
    return RetagError(f"{root} is not a work folder yet; run `retag extract` or `retag run` first")
