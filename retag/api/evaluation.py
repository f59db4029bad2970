"""Measuring against ground truth."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from retag.types import StrPath

__all__ = ["MIRFLICKR", "compare", "download", "evaluate", "reproduce"]

MIRFLICKR = "https://press.liacs.nl/mirflickr/mirflickr25k.v3b"


def evaluate(
    work: StrPath, truth: StrPath, *, scores: Mapping[str, StrPath] | None = None
) -> dict[str, Any]:
    """Return the run's measures against ground truth, with the owners' and those of `scores`."""
    from retag.research import evaluate
    from retag.workdir.work import Work

    return evaluate.evaluate(Work.reading(Path(work)), Path(truth), _paths(scores))


def compare(
    work: StrPath,
    truth: StrPath,
    *,
    methods: Sequence[str] | None = None,
    split: StrPath | None = None,
    scores: Mapping[str, StrPath] | None = None,
    jobs: int | None = None,
) -> dict[str, Any]:
    """Return each method's measures at its best parameters, under the keys `paper` and `clean`."""
    from retag.pipeline.configure import open_for_writing
    from retag.research.compare import Comparison

    with open_for_writing(Path(work), {}, jobs) as folder:
        comparison = Comparison(folder, Path(truth), Path(split) if split else None)
        return comparison.result(comparison.rows(methods, _paths(scores)))


def reproduce(
    source: StrPath,
    work: StrPath,
    truth: StrPath,
    *,
    split: StrPath | None = None,
    scores: Mapping[str, StrPath] | None = None,
    best_backbone: str = "auto",
    jobs: int | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Write the paper's table and figures into `work`/results, and return what `compare` does."""
    from retag.pipeline.configure import open_for_writing
    from retag.research import reproduce

    settings |= {"source": source, "preset": "paper"}
    with open_for_writing(Path(work), settings, jobs) as folder:
        tuning = Path(split) if split else None
        return reproduce.reproduce(folder, Path(truth), tuning, _paths(scores), best_backbone)


def download(folder: StrPath, *, url: str = MIRFLICKR) -> None:
    """Fetch and unpack MIRFlickr-25000 and its annotations, going on from a broken download."""
    from retag.research import download

    download.download(Path(folder), url)


def _paths(files: Mapping[str, StrPath] | None) -> dict[str, Path]:
    return {name: Path(path) for name, path in (files or {}).items()}
