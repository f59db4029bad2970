"""The features that a method is given: word counts or embeddings, a row for each picture."""

from collections.abc import Iterator
from contextlib import contextmanager

import h5py
import numpy as np

from retag.errors import UsageError
from retag.methods.catalog import METHODS
from retag.settings import Settings
from retag.stages import plan
from retag.stages.work import Work


@contextmanager
def open_pictures(work: Work) -> Iterator[h5py.Dataset]:
    with work.open(plan.pictures(work.settings)) as file:
        yield file["counts" if "counts" in file else "embeddings"]


def read_counts(work: Work) -> np.ndarray:
    with open_pictures(work) as features:
        if features.dtype.kind == "f":
            raise embeddings_refused(work.settings)
        return features[:]


def embeddings_refused(settings: Settings) -> UsageError:
    takers = ", ".join(name for name, method in METHODS.items() if not method.graphs)
    words = "" if settings.features else "; or make words with --patches or --backbone sift"
    return UsageError(
        f"--method {settings.method} needs word counts, and these features are embeddings. "
        f"The methods that take them are {takers}{words}"
    )
