"""A work folder together with the settings of one command: all that a stage is given."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py

from retag.errors import RetagError
from retag.files.store import artifact
from retag.files.store.artifact import Record
from retag.files.store.chunks import Chunks
from retag.files.store.folder import load_settings
from retag.settings import Settings
from retag.stages.plan import STAGES

if TYPE_CHECKING:
    from retag.files.sources.collection import Listing

CHUNKS = "chunks"


@dataclass(frozen=True)
class Work:
    root: Path
    settings: Settings
    jobs: int = 1
    scheduler: str | None = None
    """The address of a Dask scheduler, to be used in place of this machine's cores."""
    parent: "Work | None" = None

    @classmethod
    def reading(cls, root: Path, jobs: int = 1) -> "Work":
        """An existing work folder, with the settings that it remembers. Takes no lock."""
        if (settings := load_settings(root)) is None:
            raise not_a_work_folder(root)
        return cls(root.absolute(), settings, jobs)

    def branch(self, name: str, **changes: Any) -> "Work":
        """A sub-folder for other settings. It uses every artifact of this one that still fits."""
        (self.root / name).mkdir(parents=True, exist_ok=True)
        settings = replace(self.settings, **changes)
        return replace(self, root=self.root / name, settings=settings, parent=self)

    @property
    def origin(self) -> "Work":
        """The folder that is no branch, where the verdicts are kept."""
        return self.parent.origin if self.parent else self

    def own_path(self, name: str) -> Path:
        return self.root / f"{name}.h5"

    def path(self, name: str) -> Path:
        own = self.own_path(name)
        return self.parent.path(name) if self.parent and not own.exists() else own

    def open(self, name: str) -> h5py.File:
        if not self.path(name).exists():
            command = STAGES[name].command
            raise RetagError(
                f"{self.root} has no {name}.h5 yet; run `retag {command}` or `retag run` first"
            )
        return artifact.read(self.path(name))

    def fingerprint(self, name: str) -> str:
        with self.open(name) as file:
            return file.attrs["fingerprint"]

    def create(self, record: Record) -> AbstractContextManager[h5py.File]:
        return artifact.create(self.own_path(record.artifact), record)

    def chunks(self, record: Record, key: str | None = None) -> Chunks:
        """What an interrupted stage had finished. The runner clears it when the stage ends."""
        return Chunks(self.root / CHUNKS / record.artifact, key or record.key)

    @cached_property
    def listing(self) -> "Listing":
        """The source's files, looked at once for each command."""
        from retag.files.sources.collection import list_collection

        return list_collection(self.settings)

    def __getstate__(self) -> dict[str, Any]:
        """Workers get this with every task, and need no listing."""
        return {name: value for name, value in vars(self).items() if name != "listing"}


def not_a_work_folder(root: Path) -> RetagError:
    return RetagError(f"{root} is not a work folder yet; run `retag extract` or `retag run` first")
