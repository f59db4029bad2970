"""Running the pipeline, or a part of it."""

from pathlib import Path
from typing import Any

from retag.api.folders import reading
from retag.types import StrPath, Summary

__all__ = ["predict", "prune", "run", "stage"]


def run(
    source: StrPath | None,
    work: StrPath,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Summary:
    """Run every stale stage, write tags.csv and return the summary.

    `source` is the folder of photos, or None for the one that the work folder remembers.
    """
    from retag.pipeline import runner
    from retag.pipeline.configure import open_for_writing
    from retag.pipeline.queries.summary import summarise

    options = settings if source is None else settings | {"source": source}
    with open_for_writing(Path(work), options, jobs, scheduler) as folder:
        runner.update(folder)
        return summarise(folder)


def stage(
    command: str,
    work: StrPath,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> list[str]:
    """Run one stage by its command's name, such as "solve". Returns the artifacts it made."""
    from retag.pipeline import runner
    from retag.pipeline.configure import open_for_writing

    with open_for_writing(Path(work), settings, jobs, scheduler) as folder:
        return runner.run_command(folder, command)


def predict(
    source: StrPath, work: StrPath, out: StrPath, *, jobs: int | None = None, **settings: Any
) -> Summary:
    """Tag new photos with the model in `work`, and return the summary.

    The photos' scores.h5 and tags.csv are written into the folder `out`.
    """
    from retag.pipeline import predict
    from retag.pipeline.queries.summary import summarise

    return summarise(predict.predict(reading(work, jobs), Path(out), settings | {"source": source}))


def prune(work: StrPath) -> list[str]:
    """Drop the features of the photos that were missing in the last run. Returns their names."""
    from retag.workdir.artifacts.features import Features, drop_missing
    from retag.workdir.folder import locked

    folder = reading(work)
    with locked(folder.root):
        return drop_missing(folder.open(Features))
