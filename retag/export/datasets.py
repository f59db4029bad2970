"""The corrected labels, in the form in which the run read them."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import count, groupby
from pathlib import Path

from retag.errors import RetagError, UsageError
from retag.export import swaps
from retag.export.desired import check_changes, is_exported
from retag.export.outputs import check_output
from retag.findings import DatasetExport
from retag.keywords import Keyword, fold
from retag.photos.regions import split_box_name
from retag.pipeline import relearning, runner
from retag.pipeline.queries.suspects import find_suspects, has_probabilities, misfits
from retag.pipeline.table import TagRow, final_rows
from retag.sources.corrections import Correction, Corrections, Dataset, Task
from retag.sources.tables.rows import escape
from retag.system.atomic import replacing
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.features import Features
from retag.workdir.folder import locked
from retag.workdir.plan import rule
from retag.workdir.tidied import TidiedKeywords
from retag.workdir.work import Work

LEAVE_OUT = ("outliers", "twins", "unreadable")


def export_dataset(
    root: Path, out: Path, changes: str, leave_out: Sequence[str] = ()
) -> DatasetExport:
    """Write the data set of the work folder `root` to `out`, and its lists beside that."""
    check_changes(changes)
    if unknown := set(leave_out) - set(LEAVE_OUT):
        raise UsageError(f"leave_out takes {', '.join(LEAVE_OUT)}, not {min(unknown)}")
    work = Work.reading(root)
    with locked(root):
        runner.require_consistent(work, "decisions")
        dataset = _unchanged_dataset(work)
        check_output(work, out)
        if out.exists() and not (out.is_dir() and not any(out.iterdir())):
            raise UsageError(f"{out} is there already; the corrected data set needs a new place")
        relearning.catch_up(work)
        left_out = misfits(work, outliers="outliers" in leave_out, twins="twins" in leave_out)
        if "unreadable" in leave_out:
            with work.open(Features) as features:
                left_out |= {split_box_name(n)[0]: why for n, why in features.skipped().items()}
        plan = _Plan(work, changes, left_out)
        by_photo = _by_photo(plan.corrections, left_out)
        box_tasks = dataset.write(by_photo, out)
    tasks, corrections = sorted({*plan.tasks, *box_tasks}), plan.corrections.values()
    new = [label for correction in corrections for label in correction.replaced.values()]
    added = sum(len(correction.added) for correction in corrections)
    return DatasetExport(
        out,
        swapped=len(new) - new.count(None),
        removed=new.count(None),
        added=added - sum(task.task == "draw a box" for task in tasks),
        waiting=plan.waiting,
        tasks=len(tasks),
        task_list=_write_list(out, "todo", Task._fields, tasks),
        left_out=len(left_out),
        left_out_list=_write_list(out, "left-out", ("photo", "reason"), sorted(left_out.items())),
    )


def _by_photo(corrections: Corrections, left_out: Iterable[str]) -> Corrections:
    """Return the corrections by whole photos. With --boxes, the run's names are those of boxes."""
    whole: dict[str, Correction] = {}
    boxes: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
    gone = dict.fromkeys(left_out, Correction({}, [], is_left_out=True))
    for name, correction in {**corrections, **gone}.items():
        photo, key = split_box_name(name)
        if key:
            boxes[photo][key] = next(iter(correction.replaced.values()), None)
        else:
            whole[photo] = correction
    return {photo: Correction({}, [], classes) for photo, classes in boxes.items()} | whole


def _unchanged_dataset(work: Work) -> Dataset:
    """Corrections to labels that were edited since the run could undo those edits."""
    dataset = work.listing.tags
    if not isinstance(dataset, Dataset):
        raise UsageError("--dataset needs a run with --tags or --tags-from; try --xmp or --csv")
    [scanned, *_] = runner.states(work, {"photos", "sidecars", "tags"})
    if scanned.state != "done":
        raise RetagError("the data set has changed since the run; run `retag run` again first")
    return dataset


class _Plan:
    """The corrections that a choice of changes makes."""

    def __init__(self, work: Work, changes: str, left_out: Iterable[str]) -> None:
        calibrated = rule(work.settings) == "likely"
        self._work = work
        self._is_chosen = partial(is_exported, changes=changes, calibrated=calibrated)
        self._dataset, self._tidied = work.dataset(), TidiedKeywords(work)
        self.corrections: dict[str, Correction] = {}
        self.tasks: list[Task] = []
        self.waiting = 0
        """The number of photos that `--changes all` would correct otherwise."""
        passed_over = {*left_out, *(self._dataset.unlisted if self._dataset else ())}
        for photo, group in groupby(final_rows(work), key=lambda row: row.photo):
            rows = list(group)
            is_in = passed_over.isdisjoint((photo, split_box_name(photo)[0]))
            if is_in and any(row.action != "keep" for row in rows):
                correction = self._correct(photo, rows)
                if correction.replaced or correction.added:
                    self.corrections[photo] = correction

    def _correct(self, photo: str, rows: list[TagRow]) -> Correction:
        """A class that `retag tidy` renamed keeps its boxes, under the new name."""
        renamed = {
            fold(old.text): new and new.text for old, new in self._tidied.replacements(photo)
        }
        rows = list(_as_renamed(rows, renamed))
        if self._work.settings.boxes or (self._dataset and self._dataset.one_each):
            correct = partial(swaps.one_class, [*rows, *self._successor(rows)])
        else:
            correct = partial(swaps.several_labels, rows, together=self._cooccurrence)
        correction = correct(self._is_chosen)
        self.waiting += correction != correct(lambda row: True)
        for row in rows:
            if row.action == "remove" and self._is_chosen(row) and not correction.replaced:
                self.tasks.append(Task(photo, row.keyword.text, "name its class"))
        replaced = {old: new and correction.of(new) for old, new in renamed.items()}
        return correction._replace(replaced={**correction.replaced, **replaced}, retired=[*renamed])

    def _successor(self, rows: list[TagRow]) -> Iterator[TagRow]:
        """Yield the class that `retag suspects` names, if a class is doubted and none is added."""
        match rows:
            case [row] if row.action == "remove" and not row.reviewed:
                if suggested := self._swaps.get(row.photo):
                    yield row._replace(keyword=Keyword(suggested), action="add", confidence=0.0)

    @cached_property
    def _swaps(self) -> dict[str, str]:
        if not has_probabilities(self._work):
            return {}
        suspects = find_suspects(self._work, duplicates=False)
        return {suspect.photo: suspect.suggested for suspect in suspects if suspect.kind == "swap"}

    @cached_property
    def _cooccurrence(self) -> swaps.Cooccurrence:
        with self._work.open(Collection) as collection:
            return swaps.Cooccurrence(collection.keywords().values())


def _as_renamed(rows: Sequence[TagRow], renamed: dict[str, str | None]) -> Iterable[TagRow]:
    """Yield the rows that the photo would have if its files had the new names already."""
    new_names = set(map(fold, filter(None, renamed.values())))
    for row in rows:
        if row.action == "add" and fold(row.keyword.text) in new_names:
            yield row._replace(action="keep", reviewed=False)
        elif fold(row.keyword.text) not in renamed:
            yield row


def _write_list(
    out: Path, kind: str, headings: Sequence[str], rows: Sequence[Sequence[str]]
) -> Path | None:
    """Write `OUT.kind.csv`, if there are rows. An earlier list may hold notes, so it stays."""
    if not rows:
        return None
    out = out.absolute()
    stem = out.name if out.is_dir() else out.stem
    paths = (out.with_name(f"{stem}{f'-{n}' if n > 1 else ''}.{kind}.csv") for n in count(1))
    path = next(path for path in paths if not path.exists())
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([headings, *(map(escape, row) for row in rows)])
    return path
