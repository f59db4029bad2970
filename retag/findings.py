"""What `retag suspects` and the export of a data set return."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

MIN_PROBABILITY = 0.05
"""Errors that are less likely are not listed, unless they are asked for."""


class Suspect(NamedTuple):
    """A likely error in one photo's labels.

    Photos and labels are text, except that `check_labels` returns them as it was given them.
    """

    photo: Any
    kind: Literal["missing", "wrong", "swap", "outlier"]
    given: Any
    """The label that is in doubt. None where one is missing."""
    suggested: Any
    """The label that the photo should get. None for a wrong label or an outlier."""
    probability: float
    """That this is an error."""
    rivals: dict[Any, float]
    """The suggested label and the runners-up, each with the probability that it is true."""


class Confusion(NamedTuple):
    one: Any
    other: Any
    swaps: float
    """The expected number of photos that have one of the two in place of the other."""


class Duplicates(NamedTuple):
    """Near-identical photos. Of a photographer's library, only those whose labels differ."""

    photos: list[Any]
    labels: list[list[Any]]
    splits: list[list[str]]
    labels_differ: bool
    across_splits: bool


class Suspects(list[Suspect]):
    """The likeliest errors first. `pandas.DataFrame` takes it as it is."""

    def __init__(
        self,
        suspects: Iterable[Suspect],
        photos: int,
        expected_errors: float,
        confused: list[Confusion],
        duplicates: list[Duplicates],
        unchecked: list[Any],
    ) -> None:
        super().__init__(suspects)
        self.photos = photos
        """The number of photos that were checked."""
        self.expected_errors = expected_errors
        """The estimated number of errors in all, listed or not. A swap counts once."""
        self.confused = confused
        self.duplicates = duplicates
        self.unchecked = unchecked
        """The tags that are too rare, or cannot be seen in a picture."""

    def to_pandas(self) -> Any:
        """Return a DataFrame that has its columns even if there is no suspect."""
        import pandas

        return pandas.DataFrame(self, columns=Suspect._fields)


class DatasetExport(NamedTuple):
    path: Path
    swapped: int
    removed: int
    added: int
    """Of boxes, none is added: each is a task."""
    waiting: int
    """The photos with a suggested change that was left out, since nobody accepted it."""
    tasks: int
    """What a person must still draw or check."""
    task_list: Path | None
    left_out: int
    """The photos or boxes that are no part of the copy."""
    left_out_list: Path | None
