"""One run's suggestions, tag by tag, with the verdicts on them."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from retag.files.sources.keyword import Role
from retag.files.store.columns import get_text
from retag.files.store.vocabulary import get_vocabulary
from retag.stages.decide import read_decision
from retag.stages.labels import keywords_by_picture, picture_rows, verdict_cells
from retag.stages.runner import require_consistent
from retag.stages.work import Work


class Suggestions:
    """A picture is known by its row, and shown by the photo that stands for it."""

    def __init__(self, work: Work) -> None:
        require_consistent(work, "decisions")
        self.work = work
        self.source = Path(work.settings.source or "")
        self.rows = picture_rows(work)
        self.keywords = keywords_by_picture(work)
        with work.open("features") as features, work.open("labels") as labels:
            self.vocabulary = get_vocabulary(labels)
            photos, pictures = get_text(features, "photos"), features["pictures"][:]
            self.digests = dict(zip(photos, get_text(features, "digests"), strict=True))
        self.photos = [photos[index] for index in pictures]
        self._decision = read_decision(work)
        self._changes = {"add": self._decision.add.tocsc(), "remove": self._decision.remove.tocsc()}
        self._carriers: defaultdict[tuple[int | None, Role], set[int]] = defaultdict(set)
        for row, keywords in enumerate(self.keywords):
            for keyword in keywords:
                self._carriers[self.vocabulary.column(keyword), keyword.role].add(row)
        self.read_verdicts()

    def read_verdicts(self) -> None:
        verdicts: defaultdict[int, dict[int, bool]] = defaultdict(dict)
        for (row, column), present in verdict_cells(self.work, self.vocabulary).items():
            verdicts[column][row] = present
        self.verdicts = verdicts

    def column(self, tag: str) -> int:
        if (column := self.vocabulary.find(tag)) is None:
            raise KeyError(tag)
        return column

    def of_tag(self, column: int) -> list[dict[str, Any]]:
        """The tag's suggestions, surest first, then the verdicts that no suggestion goes with."""
        said, owned = self.verdicts[column], self._carriers[column, Role.OWN]
        sure = {action: self._suggested(action, column) for action in self._changes}
        cases: dict[int, tuple[str, float | None]] = {
            row: (action, round(confidence, 4))
            for action, rows in sure.items()
            for row, confidence in rows.items()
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
        said, skill = self.verdicts[column], float(self._decision.skill[column])
        return {
            "name": self.vocabulary.names[column],
            "uses": len(self._carriers[column, Role.OWN]),
            "skill": None if math.isnan(skill) else skill,
            "visible": bool(self._decision.visible[column]),
            "reviewed": len(said),
        } | {kind: len(self._suggested(kind, column).keys() - said) for kind in self._changes}

    def summaries(self) -> list[dict[str, Any]]:
        return [self.summary(column) for column in range(len(self.vocabulary))]

    def _suggested(self, action: str, column: int) -> dict[int, float]:
        """The confidence of each picture, surest first. A parent's flat repeat needs no adding."""
        matrix: sparse.csc_array = self._changes[action]
        span = slice(*matrix.indptr[column : column + 2])
        order = np.argsort(-matrix.data[span], kind="stable")
        rows, values = matrix.indices[span][order].tolist(), matrix.data[span][order].tolist()
        implied = self._carriers[column, Role.ANCESTOR]
        return {row: sure for row, sure in zip(rows, values, strict=True) if row not in implied}
