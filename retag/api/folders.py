"""Opens work folders for the other modules. It imports what it needs only when it is called."""

from pathlib import Path
from typing import TYPE_CHECKING

from retag.types import StrPath

if TYPE_CHECKING:
    from retag.workdir.work import Work


def reading(work: StrPath, jobs: int | None = 1) -> "Work":
    """Return an existing work folder, with no lock on it. `jobs` is None for all cores."""
    from retag.workdir.work import Work

    if not jobs:
        from retag.pipeline.configure import default_jobs

        jobs = default_jobs()
    return Work.reading(Path(work), jobs)
