"""One finished run, as a review sees it. A picture is known by its row, and a tag by its name."""

import math
from collections import defaultdict
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from retag.errors import RetagError
from retag.keywords.keyword import Keyword, Role, fold
from retag.keywords.vocabulary import build_vocabulary
from retag.pipeline.pictures import keywords_by_picture, picture_rows
from retag.pipeline.runner import require_consistent
from retag.pipeline.work import Work
from retag.sources.tables.word_lists import read_word_list, spellings_of
from retag.store.decisions import Change, Decisions
from retag.store.features import Features
from retag.store.labels import Labels
from retag.store.scores import SCORE_BLOCK, Scores
from retag.system.blocks import Matrix, blocks

Confidences = dict[int, float | None]
"""Of the pictures for which a change is suggested, the surest first."""


class NotFound(RetagError):
    """The page asked for a photo, tag or step that there is not."""


class Run:
    """Reads the artifacts once, so a new run can replace them meanwhile."""

    def __init__(self, work: Work) -> None:
        require_consistent(work, "decisions")
        self.work = work
        self.rows = picture_rows(work)
        self.keywords = keywords_by_picture(work)
        with work.open(Features) as features, work.open(Labels) as labels:
            self.vocabulary, self.digests = labels.vocabulary(), features.digests()
            photos, pictures = features.photos(), features.pictures()
            self.reads_text = features.reads_text()
        self.photos = [photos[index] for index in pictures]
        """The photo that stands for each picture."""
        self.twins: list[list[str]] = [[] for _ in pictures]
        """All photos of each picture, such as a RAW and its JPEG."""
        for photo, row in self.rows.items():
            self.twins[row].append(photo)
        with work.open(Decisions) as decisions, work.open(Scores) as made:
            self._skill, self._visible = decisions.skill(), decisions.visible()
            scores = made.by_picture()
            self._changes = {
                "add": _Ranking(decisions.changes("add"), scores, best_first=True),
                "remove": _Ranking(decisions.changes("remove"), scores, best_first=False),
            }
        self.spellings = {fold(name): name for name in self.vocabulary.names}
        """Every tag of the vocabulary or of a photo, by its folded name."""
        self._carriers: defaultdict[tuple[str, Role], set[int]] = defaultdict(set)
        keys: dict[Keyword, str] = {}
        for row, keywords in enumerate(self.keywords):
            for keyword in keywords:
                if keyword not in keys:
                    keys[keyword] = fold(name := self.tag_of(keyword))
                    self.spellings.setdefault(keys[keyword], name)
                self._carriers[keys[keyword], keyword.role].add(row)

    def row(self, photo: str) -> int:
        if photo not in self.rows:
            raise NotFound(f"there is no photo {photo} in this run")
        return self.rows[photo]

    def tag_of(self, keyword: Keyword) -> str:
        column = self.vocabulary.column(keyword)
        return keyword.text if column is None else self.vocabulary.names[column]

    def carriers(self, tag: str, *roles: Role) -> set[int]:
        """The pictures that have the tag in one of these roles, or in any."""
        return set().union(*(self._carriers.get((fold(tag), role), ()) for role in roles or Role))

    def may_learn(self, tag: str) -> bool:
        """Whether the tag is in the vocabulary, or joins it once an answer has given it."""
        if self.vocabulary.find(tag) is not None:
            return True
        settings = self.work.settings
        if settings.preset == "paper" or (settings.vocabulary and self.carriers(tag)):
            return False
        alone = build_vocabulary([], 1, None, *self._allow_and_deny, [tag])
        return alone.find(tag) is not None and not self.carriers(tag, Role.PROTECTED)

    @cached_property
    def _allow_and_deny(self) -> tuple[list[str] | None, list[str]]:
        allow, deny = (
            read_word_list(Path(path), spellings_of(self.keywords)) if path else None
            for path in (self.work.settings.allow, self.work.settings.deny)
        )
        return allow, deny or []

    def suggested(self, change: Change, tag: str) -> Confidences:
        column = self.vocabulary.find(tag)
        return {} if column is None else self._changes[change].of_tag(column)

    def skill(self, tag: str) -> float | None:
        column = self.vocabulary.find(tag)
        skill = math.nan if column is None else float(self._skill[column])
        return None if math.isnan(skill) else skill

    def visible(self, tag: str) -> bool:
        column = self.vocabulary.find(tag)
        return column is not None and bool(self._visible[column])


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

    def of_tag(self, column: int) -> Confidences:
        span = slice(*self._starts[column : column + 2])
        return dict(zip(self._rows[span].tolist(), self._confidences[span].tolist(), strict=True))
