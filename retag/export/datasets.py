"""The corrected labels, in the form in which the run read them."""

import csv
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path

import numpy as np

from retag.errors import RetagError, UsageError
from retag.export import swaps
from retag.export.desired import check_changes, is_exported
from retag.export.outputs import check_output
from retag.findings import DatasetExport
from retag.keywords import fold
from retag.pipeline import relearning, runner
from retag.pipeline.table import TagRow, final_rows
from retag.sources.corrections import Correction, Task
from retag.sources.datasets import Dataset
from retag.sources.tables.rows import escape
from retag.system.atomic import replacing
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import Scores
from retag.workdir.dataset import dataset_info
from retag.workdir.folder import locked
from retag.workdir.pictures import picture_rows, verdict_cells
from retag.workdir.plan import rule
from retag.workdir.tidied import read_tidied
from retag.workdir.work import Work


def export_dataset(root: Path, out: Path, changes: str) -> DatasetExport:
    """Write the data set of the work folder `root` to `out`, and its tasks beside that."""
    check_changes(changes)
    work = Work.reading(root)
    with locked(root):
        runner.require_consistent(work, "decisions")
        dataset = _unchanged_dataset(work)
        task_list = out.absolute().with_name(
            f"{out.stem if out.suffix else out.absolute().name}.todo.csv"
        )
        for path in (out, task_list):
            check_output(work, path)
        if out.exists() and not (out.is_dir() and not any(out.iterdir())):
            raise UsageError(f"{out} is there already; the corrected data set needs a new place")
        relearning.catch_up(work)
        calibrated = rule(work.settings) == "likely"
        plan = _Plan(work, lambda row: is_exported(row, changes, calibrated))
        tasks = sorted({*plan.tasks, *dataset.write(work.listing.photos, plan.corrections, out)})
    if tasks or task_list.exists():
        _write_tasks(task_list, tasks)
    new = [label for own in plan.corrections.values() for label in own.replaced.values()]
    added = sum(len(own.added) for own in plan.corrections.values())
    return DatasetExport(
        out,
        swapped=len(new) - new.count(None),
        removed=new.count(None),
        added=added - sum(task.task == "draw a box" for task in tasks),
        waiting=plan.waiting,
        tasks=len(tasks),
        task_list=task_list if tasks else None,
    )


def _unchanged_dataset(work: Work) -> Dataset:
    """Return the run's data set, and raise RetagError if it has changed.

    Corrections to labels that were edited since the run could undo those edits.
    """
    dataset = work.listing.tags
    if not isinstance(dataset, Dataset):
        raise UsageError("--dataset needs a run with --tags or --tags-from; try --xmp or --csv")
    [scanned, *_] = runner.states(work, {"photos", "sidecars", "tags"})
    if scanned.state != "done":
        raise RetagError("the data set has changed since the run; run `retag run` again first")
    return dataset


class _Plan:
    """The corrections that a choice of changes makes."""

    def __init__(self, work: Work, is_chosen: swaps.IsChosen) -> None:
        self._work, self._is_chosen = work, is_chosen
        self._dataset, self._tidied = dataset_info(work), read_tidied(work)
        self.corrections: dict[str, Correction] = {}
        self.tasks: list[Task] = []
        self.waiting = 0
        """The number of photos with a suggested change that is left out."""
        unlisted = set(self._dataset.unlisted if self._dataset else ())
        for photo, group in groupby(final_rows(work), key=lambda row: row.photo):
            rows = list(group)
            if photo not in unlisted and any(row.action != "keep" for row in rows):
                correction = self._correct(photo, rows)
                made = {*correction.replaced, *map(fold, correction.added)}
                made |= set(map(fold, filter(None, correction.replaced.values())))
                self.waiting += any(
                    r.action != "keep" and fold(r.keyword.text) not in made for r in rows
                )
                if made:
                    self.corrections[photo] = correction

    def _correct(self, photo: str, rows: list[TagRow]) -> Correction:
        """Return the correction of one photo's labels.

        A class that `retag tidy` renamed keeps its boxes, under the new name.
        """
        renamed = {
            fold(old.text): new and new.text for old, new in self._tidied.replacements(photo)
        }
        if renamed:
            rows = list(_as_renamed(rows, renamed))
        if self._dataset and self._dataset.one_each:
            runner_up = partial(self._runner_up, photo)
            correction, is_picked = swaps.one_class(rows, self._is_chosen, runner_up)
            picked = filter(None, correction.replaced.values()) if is_picked else ()
            self.tasks += (Task(photo, own, "check the class that retag chose") for own in picked)
        else:
            correction = swaps.several_labels(rows, self._is_chosen, self._cooccurrence)
        renamed = {old: new and correction.of(new) for old, new in renamed.items()}
        return correction._replace(replaced={**correction.replaced, **renamed})

    @cached_property
    def _cooccurrence(self) -> swaps.Cooccurrence:
        with self._work.open(Collection) as collection:
            return swaps.Cooccurrence(collection.keywords().values())

    def _runner_up(self, photo: str) -> str | None:
        """Return the photo's likeliest class among those that the owner has not rejected."""
        tags, pictures, rejected = self._rejections
        with self._work.open(Scores) as scores:
            ranked = np.argsort(-scores.by_picture()[pictures[photo]], kind="stable").tolist()
        return next((tags[tag] for tag in ranked if (pictures[photo], tag) not in rejected), None)

    @cached_property
    def _rejections(self) -> tuple[list[str], dict[str, int], set[tuple[int, int]]]:
        with self._work.open(Labels) as labels:
            vocabulary = labels.vocabulary()
        verdicts = verdict_cells(self._work, vocabulary)
        rejected = {cell for cell, is_true in verdicts.items() if not is_true}
        return vocabulary.names, picture_rows(self._work), rejected


def _as_renamed(rows: Sequence[TagRow], renamed: dict[str, str | None]) -> Iterable[TagRow]:
    """Yield the rows that the photo would have if its files had the new names already."""
    new_names = set(map(fold, filter(None, renamed.values())))
    for row in rows:
        if row.action == "add" and fold(row.keyword.text) in new_names:
            yield row._replace(action="keep", reviewed=False)
        elif fold(row.keyword.text) not in renamed:
            yield row


def _write_tasks(path: Path, tasks: list[Task]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([Task._fields, *(map(escape, task) for task in tasks)])
