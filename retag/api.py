"""retag from Python. Each function does what the command of its name does.

Settings are keyword arguments, named as in `retag.settings.Settings`. One that is left out keeps
its last value, and None forgets it. Failures raise `retag.errors.RetagError`. Messages go to the
`retag` logger. Stages are imported when they are called, so importing this costs nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from retag.files.outputs.sidecars import Naming, Outcome
    from retag.stages.rank import Ranked
    from retag.stages.runner import State
    from retag.stages.summary import Summary

Place = str | PathLike[str]

QUICK_TO_LIST = 5000
"""`status` looks at the files of a collection of up to this many photos without being asked."""
RANKED = 20
CHANGES = "additions"
NAMING: "Naming" = "full"
MIRFLICKR = "https://press.liacs.nl/mirflickr/mirflickr25k.v3b"


def run(
    source: Place | None,
    work: Place,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> "Summary":
    """Run every stage that is stale, up to tags.csv. A `source` of None is the last one."""
    from retag.stages import runner
    from retag.stages.configure import working
    from retag.stages.summary import summarise

    options = settings if source is None else settings | {"source": source}
    with working(Path(work), options, jobs, scheduler) as folder:
        runner.update(folder)
        return summarise(folder)


def stage(
    command: str,
    work: Place,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> list[str]:
    """Run one stage by its command's name, such as "solve". Returns the artifacts it made."""
    from retag.stages import runner
    from retag.stages.configure import working

    with working(Path(work), settings, jobs, scheduler) as folder:
        return runner.run_command(folder, command)


def summary(work: Place) -> "Summary":
    """What the last run suggested, tag by tag."""
    from retag.stages.runner import require_consistent
    from retag.stages.summary import summarise
    from retag.stages.work import Work

    folder = Work.reading(Path(work))
    require_consistent(folder, "decisions")
    return summarise(folder)


def predict(
    source: Place, work: Place, out: Place, *, jobs: int | None = None, **settings: Any
) -> "Summary":
    """Tag new photos with the model in `work`, and write scores.h5 and tags.csv into `out`."""
    from retag.stages import predict
    from retag.stages.configure import default_jobs
    from retag.stages.summary import summarise
    from retag.stages.work import Work

    trained = Work.reading(Path(work), jobs or default_jobs())
    return summarise(predict.predict(trained, Path(out), settings | {"source": source}))


def rank(tag: str, work: Place, *, top: int = RANKED) -> list["Ranked"]:
    """The photos that score best for a tag, best first."""
    from retag.stages import rank
    from retag.stages.work import Work

    return rank.rank(Work.reading(Path(work)), tag, top)


def status(work: Place, *, scan: bool = False) -> list["State"]:
    """Each artifact's state, and why. A large source is checked for changes only if `scan`."""
    from retag.stages import runner
    from retag.stages.work import Work

    return runner.status(Work.reading(Path(work)), None if scan else QUICK_TO_LIST)


def inspect(
    work: Place, artifact: str | None = None, *, tag: str | None = None, photo: str | None = None
) -> dict[str, Any]:
    """Facts about an artifact, a tag, a photo, or a tag on a photo; else the folder's settings."""
    from retag.errors import UsageError
    from retag.stages import inspect
    from retag.stages.work import Work

    folder = Work.reading(Path(work))
    if artifact and (tag or photo):
        raise UsageError("inspect an artifact, or a tag and a photo, but not both")
    if photo:
        return inspect.inspect_photo(folder, photo, tag)
    if tag:
        return inspect.inspect_tag(folder, tag)
    return inspect.inspect_artifact(folder, artifact) if artifact else dict(vars(folder.settings))


def review(work: Place, *, port: int = 0, ready: Callable[[str], None] = print) -> None:
    """Serve the review page on loopback until interrupted. `ready` is told its address."""
    from retag.stages import review
    from retag.stages.work import Work

    review.review(Work.reading(Path(work)), port, ready)


def report(work: Place, *, out: Place | None = None) -> Path:
    """Write the run's summary as one HTML file, and return its path."""
    from retag.stages import report
    from retag.stages.work import Work

    return report.report(Work.reading(Path(work)), Path(out) if out else None)


def export_xmp(
    work: Place,
    *,
    to: Place | None = None,
    naming: "Naming" = NAMING,
    changes: str = CHANGES,
    dry_run: bool = False,
) -> "Outcome":
    """Write sidecars. The result names those that changed, and those refused, with the reason."""
    from retag.stages import export

    return export.export_sidecars(Path(work), changes, Path(to) if to else None, naming, dry_run)


def undo_export(work: Place, *, dry_run: bool = False) -> "Outcome":
    """Put back the sidecars that the last `export_xmp` wrote."""
    from retag.stages import export

    return export.undo_export(Path(work), dry_run)


def export_exiftool(
    work: Place, path: Place, *, changes: str = CHANGES, dry_run: bool = False
) -> "Outcome":
    """Write the arguments with which ExifTool embeds the changes, and `path`.config for it."""
    from retag.stages import export

    return export.export_arguments(Path(work), changes, Path(path), dry_run)


def export_tables(
    work: Place, *, csv: Place | None = None, jsonl: Place | None = None, changes: str = CHANGES
) -> None:
    """Write the final tags, one row a photo."""
    from retag.stages import export

    paths = {kind: Path(place) for kind, place in {"csv": csv, "jsonl": jsonl}.items() if place}
    export.export_tables(Path(work), changes, paths)


def evaluate(
    work: Place, truth: Place, *, scores: Mapping[str, Place] | None = None
) -> dict[str, Any]:
    """The run's figures against ground truth, beside the owners' and those of other `scores`."""
    from retag.stages import evaluate
    from retag.stages.work import Work

    return evaluate.evaluate(Work.reading(Path(work)), Path(truth), _paths(scores))


def compare(
    work: Place,
    truth: Place,
    *,
    methods: Sequence[str] | None = None,
    split: Place | None = None,
    scores: Mapping[str, Place] | None = None,
    jobs: int | None = None,
) -> dict[str, Any]:
    """Each method's figures after its search, under the keys `paper` and `clean`."""
    from retag.stages.compare import Comparison
    from retag.stages.configure import working

    with working(Path(work), {}, jobs) as folder:
        comparison = Comparison(folder, Path(truth), Path(split) if split else None)
        return comparison.result(comparison.rows(methods, _paths(scores)))


def reproduce(
    source: Place,
    work: Place,
    truth: Place,
    *,
    split: Place | None = None,
    scores: Mapping[str, Place] | None = None,
    best_backbone: str = "auto",
    jobs: int | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Write the paper's table and figures into `work`/results. Returns the table as `compare`."""
    from retag.stages import reproduce
    from retag.stages.configure import working

    with working(Path(work), settings | {"source": source, "preset": "paper"}, jobs) as folder:
        tuning = Path(split) if split else None
        return reproduce.reproduce(folder, Path(truth), tuning, _paths(scores), best_backbone)


def download(folder: Place, *, url: str = MIRFLICKR) -> None:
    """Fetch and unpack MIRFlickr-25000 and its annotations, going on from a broken download."""
    from retag.stages import download

    download.download(Path(folder), url)


def _paths(places: Mapping[str, Place] | None) -> dict[str, Path]:
    return {name: Path(place) for name, place in (places or {}).items()}
