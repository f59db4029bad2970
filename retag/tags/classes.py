"""What sets a data set's labels apart from a photographer's keywords."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class DatasetInfo(NamedTuple):
    """What a run keeps of a data set, beside each photo's labels."""

    classes: Sequence[str]
    """All of them, also those that no photo has. Each is a subject, and none is a synonym."""
    one_each: bool
    """Whether no photo has more than one class, so that a correction is a swap."""
    splits: Mapping[str, Sequence[str]]
    """By photo, the splits that the data set's own files put it in, such as "train"."""
    unlisted: Sequence[str]
    """The photos of the folder that are no part of the data set, so that they lack no label."""
    sizes: Mapping[str, Sequence[float]] | None = None
    """If the pictures are boxes: the width and height of each photo that has any, or zeros."""
