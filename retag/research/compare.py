"""Several methods on one work folder, each with its grid search. Finished rows are kept.

The folder's own artifacts are used where they fit and never changed; what else the methods need
is made once, under `compare/`.
"""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from retag.errors import RetagError, UsageError, some_of
from retag.keywords import Keyword
from retag.methods.catalog import METHODS, resolve
from retag.pipeline import runner
from retag.pipeline.stages.problem import open_problem, parameters
from retag.research.evaluator import Evaluator
from retag.research.measures import Predictions
from retag.research.search import Point, SearchResult, grid_points, random_half, search, summary
from retag.sources.tables.tags import match_photos
from retag.sources.tables.word_lists import read_word_list
from retag.system.atomic import replacing
from retag.system.digests import file_digest
from retag.system.progress import progress
from retag.workdir.artifacts.artifact import FORMAT, digest
from retag.workdir.artifacts.features import Features
from retag.workdir.pictures import embeddings_refused
from retag.workdir.plan import STAGES, needed, pictures, uses_words
from retag.workdir.work import Work

log = logging.getLogger(__name__)

_TABLE = (
    *("owner", "related", "tags-only", "srt+dvw", "srt+nttsvsv", "ncrt", "cbar", "trvsc"),
    *("tcrt+dvw", "tcrt+nttsvsv", "ptnmf", "tagvote"),
)
ROWS = (*_TABLE, *(name for name in METHODS if name not in {r.split("+")[0] for r in _TABLE}))
"""All that can be compared, in the order of the paper's table."""

Row = dict[str, SearchResult]
"""By protocol."""
Candidates = Iterable[tuple[Point, Predictions]]


class Comparison:
    """Measures any number of methods against one ground truth, with one split of the photos."""

    def __init__(self, work: Work, truth: Path, split: Path | None) -> None:
        runner.require_current(work, "labels")
        self.evaluator = Evaluator(work, truth)
        self.tuning = _tuning(self.evaluator, split, work.settings.seed)
        self.work = work.branch("compare", partition=1, memory=None, rounds=1)
        self._shared: dict[str, dict[str, Any]] = defaultdict(dict)

    def rows(self, names: Sequence[str] | None, others: Mapping[str, Path]) -> dict[str, Row]:
        """Return a row for each named method, and then for each of the `others` score files.

        If `names` is None, measure every method that can use the folder's features.
        """
        if names is None:
            names = [name for name in ROWS if self._can_run(_settings_of(name))]
        if clash := others.keys() & set(names):
            raise UsageError(f"{min(clash)} is a method; give its scores another name: NAME=FILE")
        for changes in [_settings_of(name) for name in names]:
            if not self._can_run(changes):
                raise embeddings_refused(replace(self.work.settings, **changes))
        matrices = {name: self.of_file(name, path) for name, path in others.items()}
        return {name: self.of_method(name) for name in names} | matrices

    def of_method(self, name: str) -> Row:
        """Return a method's row, after searching its parameters."""
        work = self._prepared(_settings_of(name))
        grid = METHODS[work.settings.method].grid
        record = runner.wanted_record(work, "scores", {})
        made_from = [record.inputs, record.settings | grid, METHODS[work.settings.method].version]
        return self._row(name, made_from, partial(self._candidates, name, work))

    def of_file(self, name: str, path: Path) -> Row:
        """Return the row of a score matrix in a file."""
        made_from = [file_digest(path), self.evaluator.photos, self.evaluator.tags]
        return self._row(name, made_from, lambda: [({}, self.evaluator.file(path))])

    def result(self, rows: Mapping[str, Row]) -> dict[str, Any]:
        """Return the rows as plain data, under each protocol."""
        return {
            "photos": len(self.evaluator.photos),
            "tags": len(self.evaluator.tags),
            "judged": self.evaluator.judged_tags,
            "tuning": int(self.tuning.sum()),
            "paper": {name: summary(row["paper"]) for name, row in rows.items()},
            "clean": {name: summary(row["clean"]) for name, row in rows.items()},
        }

    def _can_run(self, changes: dict[str, Any]) -> bool:
        settings = replace(self.work.settings, **changes)
        with self.work.open(Features) as features:
            has_words = features.has_counts() or uses_words(settings)
        return has_words or not METHODS[settings.method].graphs

    def _prepared(self, changes: dict[str, Any]) -> Work:
        """Make what a method reads. Each kind of graph has a folder, and all else is common."""
        common = work = replace(self.work, settings=replace(self.work.settings, **changes))
        if graphs := METHODS[work.settings.method].graphs:
            work = common.branch(work.settings.selector if graphs == "per tag" else graphs)
        for name in needed(work.settings, "scores")[:-1]:
            if STAGES[name].command != "extract":
                runner.refresh(work if name in ("subvocab", "graphs") else common, name)
        return work

    def _candidates(self, name: str, work: Work) -> Iterator[tuple[Point, Predictions]]:
        method = METHODS[work.settings.method]
        points = grid_points(method.grid)
        with open_problem(work) as problem, progress(name, len(points), "solve") as bar:
            # One search for neighbours serves all the methods that see the same features.
            shared = self._shared[pictures(work.settings)]
            problem.shared.update(shared)
            for point in points:
                solution = resolve(method.score)(problem, **parameters(work.settings) | point)
                if not solution.converged:
                    log.warning("compare: %s did not converge at %s", name, point)
                yield point, self.evaluator.by_picture(solution.scores)
                bar.update()
            shared.update(problem.shared)

    def _row(self, name: str, made_from: object, candidates: Callable[[], Candidates]) -> Row:
        truth, seed = self.evaluator.truth, self.work.settings.seed
        asked = hashlib.sha256(truth.levels.tobytes() + self.tuning.tobytes()).hexdigest()
        key = digest([FORMAT, made_from, asked, truth.columns, seed])
        path = self.work.root / "rows" / f"{key}.json"
        with suppress(FileNotFoundError, ValueError):
            return json.loads(path.read_bytes())
        log.info("compare: measuring %s", name)
        row = search(candidates(), self.tuning, seed)
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(row))
        return row


def _settings_of(name: str) -> dict[str, Any]:
    method, plus, selector = name.partition("+")
    if method in METHODS and not plus:
        return {"method": method}
    if name in ROWS:
        return {"method": method, "selector": selector}
    raise UsageError(f"there is no method {name!r}; choose from {', '.join(ROWS)}")


def _tuning(evaluator: Evaluator, split: Path | None, seed: int) -> np.ndarray:
    """Return a boolean for each photo: whether the clean protocol picks parameters on it."""
    if split is None:
        tuning = random_half(evaluator.picture_of.max() + 1, seed)[evaluator.picture_of]
    else:
        listed = {name: [Keyword("listed")] for name in read_word_list(split, evaluator.photos)}
        matched, unknown = match_photos(listed, evaluator.photos, evaluator.source)
        if unknown:
            raise RetagError(f"{split} names photos that are not here: {some_of(unknown, 3)}")
        tuning = np.array([bool(marks) for marks in matched])
    if not (evaluator.truth.levels[tuning].any() and evaluator.truth.levels[~tuning].any()):
        raise RetagError("the photos to pick on and those to measure on must each have a true tag")
    return tuning
