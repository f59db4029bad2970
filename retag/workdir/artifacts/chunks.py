"""The finished pieces of a long stage, kept until its artifact is whole."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from retag.workdir.artifacts.artifact import writing
from retag.workdir.artifacts.columns import array


class Chunks:
    """Named sets of arrays in `folder`. Opening it deletes those made under another `key`."""

    def __init__(self, folder: Path, key: str) -> None:
        self.folder = folder / key
        for other in folder.glob("*"):
            if other != self.folder:
                shutil.rmtree(other)
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in self.paths():
            try:
                h5py.File(path, locking=False).close()
            except OSError:
                path.unlink()

    def path(self, name: object) -> Path:
        return self.folder / f"{name}.h5"

    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("*.h5"))

    def __contains__(self, name: object) -> bool:
        return self.path(name).exists()

    def save(self, name: object, arrays: Mapping[str, Any]) -> None:
        with writing(self.path(name)) as file:
            file.update(arrays)

    def load(self, name: object) -> dict[str, np.ndarray]:
        return load_chunk(self.path(name))


def load_chunk(path: Path) -> dict[str, np.ndarray]:
    """Return every array in a chunk's file, by name."""
    with h5py.File(path, locking=False) as file:
        return {name: array(file, name) for name in file}
