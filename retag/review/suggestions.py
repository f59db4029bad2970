"""One run's suggestions, tag by tag, with the verdicts on them."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from scipy import sparse

from retag.keywords.keyword import Role
from retag.pipeline.pictures import keywords_by_picture, picture_rows
from retag.pipeline.runner import require_consistent
from retag.pipeline.work import Work
from retag.store.decisions import Decisions
from retag.store.features import Features
from retag.store.labels import Labels
from retag.store.scores import SCORE_BLOCK, Scores
from retag.store.verdicts import read_verdicts
from retag.system.blocks import Matrix, blocks


class Suggestions:
    """A picture is known by its row, and shown by the photo that stands for it.

    Only the verdicts are ever read again, so a new run can replace the artifacts meanwhile.
    """

    def __init__(self, work: Work) -> None:
        require_consistent(work, "decisions")
        self.work = work
        self.source = work.source
        self.rows = picture_rows(work)
        self.keywords = keywords_by_picture(work)
        with work.open(Features) as features, work.open(Labels) as labels:
            self.vocabulary, self.digests = labels.vocabulary(), features.digests()
            photos, pictures = features.photos(), features.pictures()
        self.photos = [photos[index] for index in pictures]
        with work.open(Decisions) as decisions, work.open(Scores) as made:
            self._skill, self._visible = decisions.skill(), decisions.visible()
            scores = made.by_picture()
            self._changes = {
                "add": _Ranking(decisions.changes("add"), scores, best_first=True),
                "remove": _Ranking(decisions.changes("remove"), scores, best_first=False),
            }
        self._carriers: defaultdict[tuple[int | None, Role], set[int]] = defaultdict(set)
        for row, keywords in enumerate(self.keywords):
            for keyword in keywords:
                self._carriers[self.vocabulary.column(keyword), keyword.role].add(row)
        self.read_verdicts()

    def read_verdicts(self) -> None:
        verdicts: defaultdict[int, dict[int, bool]] = defaultdict(dict)
        for photo, _, tag, present in read_verdicts(self.work.root):
            if photo in self.rows and (column := self.vocabulary.find(tag)) is not None:
                verdicts[column][self.rows[photo]] = bool(present)
        self.verdicts = verdicts

    def column(self, tag: str) -> int:
        if (column := self.vocabulary.find(tag)) is None:
            raise KeyError(tag)
        return column

    def of_tag(self, column: int) -> list[dict[str, Any]]:
        """The tag's suggestions, surest first, then the verdicts that no suggestion goes with."""
        said, owned = self.verdicts[column], self._carriers[column, Role.OWN]
        cases = {
            row: (action, confidence)
            for action in self._changes
            for row, confidence in self._suggested(action, column).items()
        }
        for row in said:
            cases.setdefault(row, ("remove" if row in owned else "add", None))
        return [
            {
                "photo": self.photos[row],
                "action": action,
                "confidence": confidence,
                "present": said.get(row),
            }
            for row, (action, confidence) in cases.items()
        ]

    def summary(self, column: int) -> dict[str, Any]:
        """`add` and `remove` count the suggestions that have no verdict yet."""
        said, skill = self.verdicts[column], float(self._skill[column])
        return {
            "name": self.vocabulary.names[column],
            "uses": len(self._carriers[column, Role.OWN]),
            "skill": None if math.isnan(skill) else skill,
            "visible": bool(self._visible[column]),
            "reviewed": len(said),
        } | {kind: len(self._suggested(kind, column).keys() - said) for kind in self._changes}

    def summaries(self) -> list[dict[str, Any]]:
        return [self.summary(column) for column in range(len(self.vocabulary))]

    def _suggested(self, action: str, column: int) -> dict[int, float | None]:
        """The confidence of each picture, surest first.

        A parent's flat repeat needs no adding. An addition that was exported, and is no longer
        suggested, still waits for a verdict: it comes last, with no confidence.
        """
        sure = self._changes[action].of_tag(column)
        if action == "remove":
            return sure
        for row in sorted(self._carriers[column, Role.MACHINE] - self._carriers[column, Role.OWN]):
            sure.setdefault(row, None)
        implied = self._carriers[column, Role.ANCESTOR]
        return {row: confidence for row, confidence in sure.items() if row not in implied}


class _Ranking:
    """Each tag's changes by confidence. Many may share one, and those go by score."""

    def __init__(self, changes: sparse.csr_array, scores: Matrix, best_first: bool) -> None:
        cells = changes.tocoo()
        score = np.empty(cells.nnz, np.float32)
        for block in blocks(len(scores), SCORE_BLOCK[0]):
            part = slice(changes.indptr[block.start], changes.indptr[block.stop])
            score[part] = scores[block][cells.row[part] - block.start, cells.col[part]]
        order = np.lexsort((-score if best_first else score, -cells.data, cells.col))
        self._rows, self._confidences = cells.row[order], cells.data[order].astype(float).round(4)
        self._starts = np.searchsorted(cells.col[order], np.arange(changes.shape[1] + 1))

    def of_tag(self, column: int) -> dict[int, float | None]:
        span = slice(*self._starts[column : column + 2])
        return dict(zip(self._rows[span].tolist(), self._confidences[span].tolist(), strict=True))
