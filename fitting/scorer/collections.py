"""The collections that the scorer is fitted on, read from folders.

A collection's folder holds `photos/` or a `features.npz`, and is one of two kinds.

- A labelled collection has a `truth.csv` (photo, tag) with every true tag. Its other tables are
  owners. Those named `real*.csv` are real people's labels, and are fitted on too.
- A real library has its owner's keywords, in its photos or in `owner.csv`. Its truth is known only
  in part: from the verdicts in `fitting/libraries`, or from MIRFlickr's `annotations/`.

Folders whose names agree up to the first dot share photos, and are left out of a fit together.
"""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from retag.keywords import fold
from retag.methods.learning.context import Keywords
from retag.methods.learning.examples import Relations
from retag.methods.meanings import Names
from retag.pipeline import runner
from retag.pipeline.configure import open_for_writing
from retag.pipeline.stages.problem import open_problem
from retag.research.truth import read_truth
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work

VERDICTS = Path(__file__).parents[1] / "libraries" / "verdicts"
ARGUABLE = 0.4
"""The truth of a pair that was judged to be arguable, or that cannot be told."""


@dataclass(frozen=True)
class Collection:
    """n pictures and m tags, all of them subjects."""

    name: str
    features: np.ndarray
    windows: np.ndarray | None
    names: Names | None
    truth: np.ndarray
    """n×m: 1 or 0, `ARGUABLE`, or NaN where nobody looked."""
    owners: dict[str, Keywords]
    """By the name of their table. A real library's is called `owner`."""

    @property
    def family(self) -> str:
        return self.name.partition(".")[0]


def read_collection(folder: Path, work_root: Path) -> Collection:
    """Returns the folder's collection. Its features are kept in a work folder under `work_root`."""
    is_labelled = (folder / "truth.csv").exists()
    work = _extract(folder, work_root / folder.name, is_labelled)
    with work.open(Features) as made, work.open(Labels) as labels:
        rows = dict(zip(made.photos(), made.picture_of(), strict=True))
        tags = [fold(tag) for tag in labels.tags()]
    with open_problem(work) as problem:
        assert problem.meanings and problem.features is not None
        meanings, features = problem.meanings, problem.features[:]
        windows = None if problem.windows is None else problem.windows[:]
        relations = Relations(meanings.leaders, meanings.parents)
        if is_labelled:
            relations = Relations(np.arange(len(tags)), meanings.parents)
        keywords = relations.keywords(problem, slice(None))
    if is_labelled:
        tables = (path for path in sorted(folder.glob("*.csv")) if path.stem != "origins")
        owners = {t.stem: replace(keywords, given=_marks(t, rows, tags)) for t in tables}
        return Collection(folder.name, features, windows, meanings.names, keywords.given, owners)
    is_subject = meanings.kinds[relations.scored] == "subject"
    subjects = relations.scored[is_subject]
    truth = _partial_truth(folder, rows, tags, len(features))[:, subjects]
    names = meanings.names and meanings.names.only(subjects)
    owner = keywords.of_tags(is_subject)
    truth[(truth == ARGUABLE) & (owner.given > 0)] = 1
    return Collection(folder.name, features, windows, names, truth, {"owner": owner})


def _extract(folder: Path, work: Path, is_labelled: bool) -> Work:
    table, given = folder / ("truth.csv" if is_labelled else "owner.csv"), folder / "features.npz"
    settings = {
        "source": folder if given.exists() else folder / "photos",
        "features": given if given.exists() else None,
        "tags": table if table.exists() else None,
        "min_uses": 1 if is_labelled else None,
    }
    with open_for_writing(work, settings, None, None) as writable:
        runner.run_command(writable, "extract")
    return Work.reading(work)


def _read_rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def _marks(table: Path, rows: dict[str, int], tags: list[str]) -> np.ndarray:
    marks = np.zeros((max(rows.values()) + 1, len(tags)), np.float32)
    for line in _read_rows(table):
        marks[rows[line["photo"]], tags.index(fold(line["tag"]))] = 1
    return marks


def _partial_truth(folder: Path, rows: dict[str, int], tags: list[str], count: int) -> np.ndarray:
    truth = np.full((count, len(tags)), np.nan, np.float32)
    if (verdicts := VERDICTS / f"{folder.name}.csv").exists():
        leaves = np.array([tag.rpartition("|")[2] for tag in tags])
        judged = verdicts.with_suffix(".keywords.txt").read_text("utf-8").splitlines()
        is_judged = np.isin(leaves, [fold(keyword) for keyword in judged])
        for line in _read_rows(verdicts):
            yes, unsure = (np.isin(leaves, fold(line[c]).split(";")) for c in ("yes", "unsure"))
            truth[rows[line["photo"]], is_judged] = np.where(yes, 1, ARGUABLE * unsure)[is_judged]
    if (folder / "annotations").exists():
        annotated = read_truth(folder / "annotations", list(rows), tags, folder)
        truth[np.ix_(list(rows.values()), annotated.columns)] = annotated.levels > 0
    return truth
