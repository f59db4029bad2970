"""Lines up a work folder's photos and tags with their ground truth."""

from pathlib import Path

import numpy as np

from retag.methods.decisions.top import top_tags
from retag.research.measures import BEST, Predictions
from retag.research.score_files import read_scores
from retag.research.truth import read_truth
from retag.system.blocks import Matrix, blocks
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import SCORE_BLOCK
from retag.workdir.pictures import picture_rows
from retag.workdir.work import Work


class Evaluator:
    """Pairs score matrices with the ground truth, for the tags that have any."""

    def __init__(self, work: Work, truth: Path) -> None:
        rows = picture_rows(work)
        self.photos, self.picture_of = list(rows), np.array(list(rows.values()))
        with work.open(Labels) as labels:
            self.tags = labels.tags()
        self.source = work.source
        self.truth = read_truth(truth, self.photos, self.tags, self.source)
        self.judged_tags = [self.tags[column] for column in self.truth.columns]

    def by_photo(self, scores: Matrix, rows: slice | np.ndarray = np.s_[:]) -> Predictions:
        """Return the predictions of a score matrix, in which the photos have these `rows`."""
        columns = self.truth.columns
        parts = [scores[block][:, columns] for block in blocks(scores.shape[0], SCORE_BLOCK[0])]
        chosen = top_tags(scores, BEST)[:, columns].toarray()
        return Predictions(np.concatenate(parts)[rows], chosen[rows], self.truth.levels)

    def by_picture(self, scores: Matrix) -> Predictions:
        """Return the predictions of a method's own scores, where a RAW and its JPEG share a row."""
        return self.by_photo(scores, self.picture_of)

    def file(self, path: Path) -> Predictions:
        """Return the predictions of the score matrix in an .npz or HDF5 file."""
        scores = read_scores(path, self.photos, self.tags, self.truth.columns, self.source)
        return self.by_photo(scores)
