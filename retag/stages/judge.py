"""A work folder's photos and tags beside their ground truth, for `evaluate` and `compare`."""

from pathlib import Path

import numpy as np

from retag.files.sources.scores import read_scores
from retag.files.sources.truth import read_truth
from retag.files.store.columns import SCORE_BLOCK, get_text
from retag.methods.blocks import blocks
from retag.methods.decisions.top import top_tags
from retag.methods.measures import BEST, Judged
from retag.methods.problem import Matrix
from retag.stages.labels import picture_rows
from retag.stages.work import Work


class Judge:
    def __init__(self, work: Work, truth: Path) -> None:
        rows = picture_rows(work)
        self.photos, self.picture_of = list(rows), np.array(list(rows.values()))
        with work.open("labels") as labels:
            self.tags = get_text(labels, "tags")
        self.source = Path(work.settings.source or "")
        self.truth = read_truth(truth, self.photos, self.tags, self.source)

    @property
    def judged_tags(self) -> list[str]:
        return [self.tags[column] for column in self.truth.columns]

    def by_photo(self, scores: Matrix) -> Judged:
        return self._judged(scores, slice(None))

    def by_picture(self, scores: Matrix) -> Judged:
        """For scores as a method gives them, where a RAW and its JPEG share a row."""
        return self._judged(scores, self.picture_of)

    def file(self, path: Path) -> Judged:
        scores = read_scores(path, self.photos, self.tags, self.truth.columns, self.source)
        return self.by_photo(scores)

    def _judged(self, scores: Matrix, rows: slice | np.ndarray) -> Judged:
        columns = self.truth.columns
        parts = [scores[block][:, columns] for block in blocks(scores.shape[0], SCORE_BLOCK[0])]
        chosen = top_tags(scores, BEST)[:, columns].toarray()
        return Judged(np.concatenate(parts)[rows], chosen[rows], self.truth.levels)
