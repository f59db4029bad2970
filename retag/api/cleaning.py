"""Cleaning a data set: finding its label errors, and writing it again without them."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from retag.api.exporting import CHANGES
from retag.api.folders import reading
from retag.api.running import run
from retag.findings import MIN_PROBABILITY, DatasetExport, Suspects
from retag.types import StrPath

__all__ = ["check_labels", "export_dataset", "suspects"]


def suspects(
    work: StrPath,
    *,
    min_probability: float = MIN_PROBABILITY,
    duplicates: bool = True,
    top: int | None = None,
    jobs: int | None = None,
) -> Suspects:
    """Return the likeliest label errors of a finished run, with the answers given so far."""
    from retag.pipeline.queries.suspects import find_suspects
    from retag.pipeline.runner import require_consistent

    folder = reading(work, jobs)
    require_consistent(folder, "decisions")
    return find_suspects(folder, min_probability, duplicates, top)


def check_labels(
    labels: Any,
    photos: Sequence[Any] | StrPath | None = None,
    *,
    embeddings: Any = None,
    pred_probs: Any = None,
    splits: Any = None,
    classes: Sequence[Any] | None = None,
    backbone: StrPath | None = None,
    min_probability: float = MIN_PROBABILITY,
    duplicates: bool = True,
    jobs: int | None = None,
) -> Suspects:
    """Return the likeliest errors in labels that are held in Python. It leaves no file behind.

    `labels` is a DataFrame in any form that `--tags` reads; a dict or a Series from each photo to
    its label or its labels; a sequence with those of each photo; or a photos × classes matrix of
    0 and 1. `classes` names the matrix's columns, or labels that are the numbers 0, 1, 2...

    `photos` lists the photos in the order of `labels`, or is the folder from which the paths in
    `labels` start. With `embeddings`, which has a row for each photo in that order or is a dict,
    no photo is read. `backbone` is the model that reads the photos, or else the image-text model
    that made the embeddings, so that the classes' names count too.

    `pred_probs` are a model's out-of-sample probabilities, with a row for each photo and a column
    for each class. Without `photos` and `embeddings`, they are the only evidence. `splits` names
    each photo's split, so that copies across splits are told apart.

    Photos and labels come back as they were given. A photo without a name is its row's number.
    """
    from retag.sources.in_memory import stage_labels

    with TemporaryDirectory(prefix="retag-") as scratch:
        staged = stage_labels(
            Path(scratch), labels, photos, embeddings, classes, backbone, pred_probs, splits
        )
        work = Path(scratch, "work")
        with staged.rewording():
            run(staged.source, work, jobs=jobs, classes=True, **staged.settings)
            found = suspects(
                work, min_probability=min_probability, duplicates=duplicates, jobs=jobs
            )
    return staged.in_callers_terms(found)


def export_dataset(
    work: StrPath, out: StrPath, *, changes: str = CHANGES, leave_out: Sequence[str] = ()
) -> DatasetExport:
    """Write the corrected labels to `out`, in the form in which the run read them.

    `leave_out` may name "outliers", "twins" and "unreadable". Confirmed outliers always go.
    """
    from retag.export.datasets import export_dataset

    return export_dataset(
        Path(work), Path(out), changes, [leave_out] if isinstance(leave_out, str) else leave_out
    )
