"""An artifact: one HDF5 file that records what it was made from."""

import hashlib
import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import h5py
import numpy as np

from retag.errors import RetagError
from retag.system.atomic import replacing
from retag.workdir.artifacts.columns import store
from retag.workdir.upgrade.artifacts import in_current_layout

T = TypeVar("T")
FORMAT = 1
_RECORD_KEYS = ("artifact", "settings", "inputs", "outside")


class MissingArtifact(RetagError):
    """The file is not there, or is cut off. Its stage can make it again."""


class ArtifactRecord(NamedTuple):
    """What an artifact was made from. A stage whose record is unchanged has nothing to do."""

    artifact: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    """The fingerprints of the artifacts that were read."""
    other_inputs: dict[str, str]
    """The fingerprints of what else it rests on: the user's files, a model, a method's version."""

    @property
    def key(self) -> str:
        """A hash of the whole record, which is the artifact's fingerprint by default."""
        return digest(self.stored())

    def stored(self) -> dict[str, Any]:
        """Return the record under the keys that the file format uses."""
        return dict(zip(_RECORD_KEYS, self, strict=True))


def digest(value: Any) -> str:
    """Return a short hash of any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


class ArtifactTarget(NamedTuple):
    """Where an artifact is to be written, and what it is made from."""

    path: Path
    record: ArtifactRecord

    @contextmanager
    def create(self, fingerprint: str | None = None) -> Iterator[h5py.File]:
        """Yield a new HDF5 file, which appears at `path` only if the block succeeds.

        Later stages are redone when its fingerprint changes. A stage that can give the same content
        from other inputs passes a digest of the content.
        """
        with writing(self.path) as file:
            file.attrs["retag_format"] = FORMAT
            file.attrs["record"] = json.dumps(self.record.stored())
            file.attrs["fingerprint"] = fingerprint or self.record.key
            yield file

    def write(self, **columns: Any) -> None:
        """Write a whole artifact, whose `columns` are in memory."""
        with self.create() as file:
            store(file, **columns)


def column(name: str, read: Callable[[h5py.Group, str], T]) -> Callable[["Artifact"], T]:
    """Return the method of an artifact that reads one column, by a function of `columns.py`."""
    return lambda artifact: read(artifact._file, name)


class Artifact:
    """An open artifact. Each kind has a subclass, whose methods read its columns."""

    name: ClassVar[str]

    def __init__(self, path: Path) -> None:
        self.path, self._file = path, in_current_layout(path.stem, _open(path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def record(self) -> ArtifactRecord:
        stored = json.loads(self._file.attrs["record"])
        return ArtifactRecord(*(stored[key] for key in _RECORD_KEYS))

    @property
    def fingerprint(self) -> str:
        return self._file.attrs["fingerprint"]

    def outline(self) -> dict[str, str]:
        """Return the shape and type of each dataset as text, by the dataset's path."""
        arrays = {}

        def note(path: str, item: object) -> None:
            if isinstance(item, h5py.Dataset):
                kind = "text" if item.dtype.kind == "O" else item.dtype.name
                arrays[path] = f"{' × '.join(map(str, item.shape)) or 'one'} {kind}"

        self._file.visititems(note)
        return arrays

    def notes(self) -> dict[str, object]:
        """Return the file's attributes and other short facts, for `retag inspect`."""
        attributes = self._file.attrs.items()
        return {key: np.asarray(value).tolist() for key, value in attributes if key != "record"}

    def copy_to(self, target: ArtifactTarget) -> None:
        """Write this artifact's content to `target`, under the target's record."""
        with target.create() as file:
            for name in self._file:
                self._file.copy(name, file)
            file.attrs.update({k: v for k, v in self._file.attrs.items() if k not in file.attrs})


@contextmanager
def writing(path: Path) -> Iterator[h5py.File]:
    """Yield an HDF5 file that appears by rename. A failed write is raised after it is closed."""
    with replacing(path) as draft, _DeferredErrorFile(draft, "w+") as raw:
        try:
            with h5py.File(raw, "w") as file:
                yield file
        finally:
            if raw.failure:
                raise raw.failure


class _DeferredErrorFile(io.FileIO):
    """A file that remembers a full disk or Ctrl-C, and does not raise it at once.

    HDF5 cannot close a file after a failed write, so it must never see one.
    """

    failure: BaseException | None = None

    def write(self, data: Any, /) -> int:
        rest = memoryview(data)
        with self._noting_failure():
            while rest and not self.failure:
                rest = rest[super().write(rest) :]
        return len(data)

    def readinto(self, buffer: Any, /) -> int:
        """Read, and fill the rest of the buffer with zeros, as HDF5 expects and h5py does not."""
        view = memoryview(buffer).cast("B")
        read = super().readinto(view) or 0
        view[read:] = bytes(len(view) - read)
        return len(view)

    def truncate(self, size: int | None = None, /) -> int:
        with self._noting_failure():
            return super().truncate(size)
        return 0

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, KeyboardInterrupt) as error:
            self.failure = self.failure or error


def _open(path: Path) -> h5py.File:
    """Open an artifact. Finished files never change, so HDF5's own lock is not needed."""
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        if error.errno:
            raise
        raise MissingArtifact(f"{path} is damaged; `retag run` makes it again") from None
    version = file.attrs.get("retag_format")
    if version is None or version > FORMAT:
        file.close()
        if version is None:
            raise RetagError(f"{path} was not written by retag; move it out of the work folder")
        raise newer_format(path, version)
    return file


def newer_format(path: Path, version: int) -> RetagError:
    return RetagError(f"{path} has format {version}, and this retag reads {FORMAT}; upgrade retag")
