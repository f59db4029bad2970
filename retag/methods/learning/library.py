"""One library as the scorer has learned it: from features and keywords to probabilities."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retag.methods.auc import auc
from retag.methods.learning.examples import Relations
from retag.methods.learning.looks import best_name_fit, first_looks
from retag.methods.learning.network import Scorer, Table, default_scorer, probabilities
from retag.methods.learning.pictures import Pictures, Space
from retag.methods.learning.rounds import Outside, answered, reason
from retag.methods.learning.sampling import reference_pictures
from retag.methods.learning.totals import Totals
from retag.methods.learning.views import View
from retag.methods.learning.writing import hold_back_written
from retag.methods.meanings import Meanings, Names
from retag.methods.problem import Problem
from retag.methods.status import TagStatus

ENOUGH_TO_DOUBT, NAME_FITS = 3, 1.3
VISIBLE = 0.65, 0.9
"""A subject whose name fits its examples less well than `NAME_FITS` is left alone, unless they are
found with an AUC in this range: the higher, the more of the library's other names do fit."""
SAME_VIEW = (0.6, 0.95), (0, 0.85)
"""The name of one particular thing goes only to near views of its examples: the probability rises
over this range of cosines, within this range."""
KEPT = 0.99
"""The probability of a keyword that pictures cannot refute, where the owner gave it."""


@dataclass(frozen=True)
class LibraryModel:
    """All that was learned. The arrays and the names are of the tags that `relations` scores."""

    scorer: Scorer
    space: Space
    relations: Relations
    names: Names | None
    is_subject: np.ndarray
    """Whether the tag names a kind of thing that pictures show."""
    is_particular: np.ndarray
    totals: dict[str, np.ndarray]

    @classmethod
    def learn(
        cls, problem: Problem, pictures: Pictures, rows: np.ndarray
    ) -> tuple["LibraryModel", np.ndarray, TagStatus]:
        """Takes the `pictures` of some `rows`. Returns also their probabilities, and what can be
        said of each tag.
        """
        meanings = problem.meanings or Meanings.unknown(problem.given.shape[1])
        relations = Relations(meanings.leaders, meanings.parents)
        is_particular = meanings.particular[relations.scored]
        is_subject = (meanings.kinds[relations.scored] == "subject") & ~is_particular
        names = meanings.names and meanings.names.only(relations.scored)
        scorer = problem.scorer or default_scorer()
        model = cls(scorer, pictures.space, relations, names, is_subject, is_particular, {})
        scored = model._score(problem, pictures, rows, Totals(model.totals))
        return model, scored.chances, model._status(meanings, scored)

    def score(self, problem: Problem, rows: slice) -> np.ndarray:
        """Returns the probabilities of pictures that were not learned from."""
        assert problem.features is not None
        windows = None if problem.windows is None else problem.windows[rows]
        features = self.space.rows(problem.features[rows], problem.jobs)
        pictures = Pictures(self.space, *features, windows, problem.jobs)
        return self._score(problem, pictures, rows, Totals(self.totals, is_learning=False)).chances

    def _score(
        self, problem: Problem, pictures: Pictures, rows: slice | np.ndarray, totals: Totals
    ) -> "_Scored":
        keywords = self.relations.keywords(problem, rows)
        given = keywords.given
        references = totals("references", lambda: reference_pictures(given)).astype(int)
        view = View.of(pictures, references, self.names or given.shape[1], totals)
        chances, first_sight = np.zeros((2, *given.shape), np.float32)
        if len(subjects := np.flatnonzero(self.is_subject)):
            tags = self.relations.scored[subjects]
            outside = Outside(
                None if problem.evidence is None else problem.evidence[rows][:, tags],
                None if problem.clarity is None else problem.clarity[rows],
            )
            run = reason(view.of_tags(subjects), keywords.of_tags(self.is_subject), outside, totals)
            opinion = answered(run, self.scorer, problem.jobs)
            chances[:, subjects], first_sight[:, subjects] = opinion
        if len(others := np.flatnonzero(~self.is_subject)):
            first_sight[:, others] = seen = self._of_others(view, given, others, totals)
            chances[:, others] = np.maximum(seen, given[:, others] * KEPT)
        if self.names:
            chances = hold_back_written(chances, self.names, pictures, given, totals)
        # Until the owner's use shows otherwise, a horse is also an animal.
        is_unused = totals("all_uses", lambda: given.sum(0)) == 0
        kinds_of = np.argwhere((view.name_relations[1] > 0.5) & is_unused)
        for child, parent in (*self.relations.columns[self.relations.parents].T, *kinds_of):
            np.maximum(chances[:, parent], chances[:, child], out=chances[:, parent])
        if problem.outliers is not None:
            total = chances.sum(1) + 1e-9
            total = np.where(given.any(1), total, np.maximum(total, 1))
            chances *= ((1 - problem.outliers[rows]) / total)[:, None]
        return _Scored(
            chances[:, self.relations.columns], first_sight, given > 0, best_name_fit(view)
        )

    def _of_others(
        self, view: View, given: np.ndarray, others: np.ndarray, totals: Totals
    ) -> np.ndarray:
        """Returns the probabilities of the tags that are no subjects, at first sight."""
        view, given, totals = view.of_tags(others), given.take(others, 1), totals.under("others")
        table = Table(first_looks(view, given, totals), np.ones(given.shape, bool))
        log_odds = self.scorer[0].log_odds(table, view.basis.jobs).reshape(given.shape)
        seen, is_particular = probabilities(log_odds), self.is_particular[others]
        nearest = view.nearest(totals("examples", lambda: given[view.references][:, is_particular]))
        seen[:, is_particular] = np.interp(nearest, *SAME_VIEW)
        return seen

    def _status(self, meanings: Meanings, scored: "_Scored") -> TagStatus:
        given, has_names = scored.given, self.names is not None
        uses = given.sum(0)
        by_tag = zip(scored.first_sight.T.copy(), given.T.copy(), strict=True)
        aucs = np.array([auc(v[has], v[~has]) if has.sum() > 1 else np.nan for v, has in by_tag])
        name_fits = scored.name_fits.sum(0, where=given) >= NAME_FITS * uses
        is_tested = (uses >= ENOUGH_TO_DOUBT) & self.is_subject
        needed = np.interp(name_fits[is_tested].sum() / (is_tested.sum() + 1), (0, 1), VISIBLE)
        is_unseen = is_tested & ~name_fits & (aucs < needed)
        reasons = np.select(
            [is_unseen, uses == 0, name_fits & self.is_subject],
            ["disagrees", "name", "name and examples"] if has_names else ["unseen", "few", ""],
            "examples",
        )
        columns, kinds = self.relations.columns, meanings.kinds
        reasons = np.where(kinds == "subject", reasons[columns], meanings.grounds)
        return TagStatus(kinds, reasons, aucs[columns], meanings.leaders, np.zeros((2, 0), int))


class _Scored(NamedTuple):
    chances: np.ndarray
    """Pictures × all tags. The rest has a column for each tag that is scored."""
    first_sight: np.ndarray
    given: np.ndarray
    name_fits: np.ndarray
