"""From the probabilities before any answer, and the answers, to the final probabilities.

This layer takes any method's probabilities and `TagStatus`. A run and the review page both go
through `FeedbackLearner.learn` and `FeedbackModel.revise`, and the scorer never sees an answer.
That is why a run changes nothing that the page has shown.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from scipy import sparse

from retag.methods.learning.network import SUREST, log_odds_of, probabilities
from retag.methods.learning.pictures import Pictures, Space, centred, evenly
from retag.methods.learning.rivals import find_rivals, weigh
from retag.methods.learning.sampling import ROWS_AT_ONCE, read_rows
from retag.methods.meanings import SHOWS_PEOPLE
from retag.methods.problem import Model, Problem
from retag.methods.records import flattened, restored
from retag.methods.status import TagStatus
from retag.methods.teaching import correction
from retag.methods.teaching.added import AddedTags, NameScorer
from retag.methods.teaching.correction import Correction
from retag.methods.teaching.thoroughness import GIVEN, LACKING, UNTAGGED, learn_shifts
from retag.system.blocks import Matrix, blocks

FEEDBACK, UNTAUGHT, UNTAUGHT_STATUS = "feedback.", "untaught_scores", "untaught_status."
"""Where a run that had answers stores its `FeedbackModel`, and the scorer's own results."""
SAMPLE = 4096
"""So many pictures stand for the library, where features are centred and rivals are found."""
CONFIRMATIONS = 3
"""A name that may be no subject becomes one when it is given to so many pictures that lacked it."""
PET_LIKENESS = 0.3
"""A name is taken for a pet's if its pictures have this mean cosine, and few show people."""
TRUSTED = 0.95
"""The least probability of the owner's keyword, if only answers have taught its tag."""


@dataclass(frozen=True)
class FeedbackModel:
    """What the answers have taught, for any pictures. Of the m tags, t have a correction."""

    space: Space
    names: NameScorer
    taught: np.ndarray
    slopes: np.ndarray
    offsets: np.ndarray
    weights: np.ndarray
    """t×d."""
    shifts: np.ndarray
    """Groups × m, as `learn_shifts` gives them."""
    trusted: np.ndarray
    """m booleans: the tags of which the owner's keywords are not doubted."""

    def revise(
        self, untaught: np.ndarray, rows: np.ndarray, examples: sparse.csr_array
    ) -> np.ndarray:
        """Takes n×m probabilities, the pictures' rows in `space`, and the owner's n×m tags."""
        revised, cells = untaught.copy(), examples.nonzero()
        if len(self.taught):
            log_odds = log_odds_of(untaught[:, self.taught]) * self.slopes + self.offsets
            revised[:, self.taught] = probabilities(log_odds + rows @ self.weights.T)
        if self.shifts.any():
            factors = np.exp(self.shifts, dtype=np.float32)
            odds = factors[_groups_of_pictures(examples, self.names.names.shape[1])]
            odds[cells] = factors[GIVEN, cells[1]]
            odds *= revised
            revised = odds / (odds + (1 - revised))
        revised[cells] = np.maximum(revised[cells], TRUSTED * self.trusted[cells[1]])
        return revised

    def predict(
        self, scored: np.ndarray, pictures: Pictures, examples: sparse.csr_array
    ) -> np.ndarray:
        """Return what `revise` does, given the probabilities of only the tags that the scorer
        knows.
        """
        if self.names.names.shape[1]:
            by_name = self.names.probabilities(pictures.embeddings(slice(None)))
            scored = np.hstack([scored, by_name])
        return self.revise(scored, pictures.rows, examples)


class FeedbackLearner:
    """Learns from any answers on one library. It keeps what does not depend on them.

    `untaught` is the scorer's n × (m − k) probabilities, `status` what it says of those tags, and
    `examples` the owner's keywords that it learned from.
    """

    def __init__(
        self,
        untaught: Matrix,
        status: TagStatus,
        examples: sparse.csr_array,
        features: Matrix,
        seed: int,
    ) -> None:
        self._untaught, self._status, self._examples = untaught, status, examples
        self._sampled = evenly(np.arange(len(features)), SAMPLE)
        self._sample = Pictures(*centred(read_rows(features, self._sampled), seed))
        self.space = self._sample.space
        self._corrections: dict[bytes, Correction] = {}

    def pictures(self, features: Matrix) -> Pictures:
        return Pictures(self.space, *self.space.rows(features))

    def name_scorer(self, added: AddedTags | None) -> NameScorer:
        if added is None:
            return NameScorer(*np.zeros((2, 0, 0), np.float32))
        names, subjects = map(self.space.directions, (added.names, added.subjects))
        return NameScorer.of(names, subjects, self._sample.embeddings(slice(None)))

    def learn(
        self,
        verdicts: sparse.csr_array,
        examples: sparse.csr_array,
        added: AddedTags | None,
        names: NameScorer,
        pictures_at: Callable[[np.ndarray], Pictures],
    ) -> tuple[FeedbackModel, TagStatus]:
        """Takes the n×m verdicts that teach, the owner's n×m tags, and the k added tags.

        `pictures_at` gives the `pictures` of some rising rows.
        """
        scored, width = self._examples.shape[1], examples.shape[1]
        before = _followed_by(self._status, added)
        # The scorer has not seen the owner's few uses of an added tag, so they count as answers.
        labels = sparse.csr_array((2 * verdicts + examples * (np.arange(width) >= scored)).sign())
        labels.eliminate_zeros()
        pictures, tags = labels.nonzero()
        answered, places = np.unique(pictures, return_inverse=True)
        seen = pictures_at(answered)
        untaught = read_rows(self._untaught, answered)
        if added is not None:
            untaught = np.hstack([untaught, names.probabilities(seen.embeddings(slice(None)))])
        log_odds, present = log_odds_of(untaught[places, tags]), labels.data > 0

        teachable = before.teachable
        if added is not None and added.people.any():
            is_named = (added.kinds == "person") & np.isin(added.grounds, ("spelling", "guess"))
            for tag in scored + np.flatnonzero(is_named):
                confirmed = seen.only(places[(tags == tag) & present])
                teachable[tag] = _show_a_pet(confirmed, names.subjects[:, added.people])
        status = _confirmed(before, teachable, (verdicts > 0) > (examples > 0))

        taught = np.intersect1d(tags, np.flatnonzero(status.teachable))
        corrections, kept, self._corrections = [], self._corrections, {}
        for asked in (np.flatnonzero(tags == tag) for tag in taught):
            key = b"".join(part[asked].tobytes() for part in (pictures, present, log_odds))
            rows, every = seen.rows[places[asked]], np.arange(len(asked))
            answers = log_odds[asked], rows, every, present[asked]
            found = kept.get(key) or correction.learn(*answers).correction
            corrections.append(self._corrections.setdefault(key, found))

        groups = _groups_of_pictures(examples, width - scored)[pictures]
        groups[examples[answered].toarray()[places, tags] > 0] = GIVEN
        counts = before.learned[tags]
        cells = log_odds[counts], groups[counts], tags[counts], present[counts]
        shifts = learn_shifts(*cells, width)
        model = FeedbackModel(
            self.space,
            names,
            taught,
            np.array([found.slope for found in corrections], np.float32),
            np.array([found.offset for found in corrections], np.float32),
            np.array([found.weights for found in corrections]).reshape(-1, len(self.space.mean)),
            shifts * before.learned,
            status.reasons == "answers",
        )
        return model, status

    def apply_verdicts(self, revised: np.ndarray, verdicts: sparse.csr_array) -> None:
        """Writes the n×m `verdicts` into `revised`, and what they say of their tags' rivals."""
        scored, cells = self._examples.shape[1], verdicts.nonzero()
        if not len(cells[0]):
            return
        pictures = np.unique(cells[0])
        ratios = np.exp(np.float32(SUREST) * verdicts[pictures][:, :scored].toarray())
        revised[pictures, :scored] = weigh(revised[pictures, :scored], ratios, self._rivals)
        revised[cells] = probabilities(np.float32(SUREST) * verdicts.data)

    @cached_property
    def _rivals(self) -> np.ndarray:
        sampled, learned, leaders = self._sampled, self._status.learned, self._status.leaders
        beliefs = read_rows(self._untaught, sampled) * learned
        found = find_rivals(self._examples[sampled].toarray(), beliefs).round()
        return found * np.outer(learned, learned) * (leaders[:, None] != leaders)


def status_before_answers(model: Model) -> TagStatus | None:
    """Returns what the scorer itself said of the tags, from the stored arrays of any run."""
    if UNTAUGHT_STATUS + "kinds" in model:
        return restored(TagStatus, model, UNTAUGHT_STATUS)
    return TagStatus.stored(model)


def take_answers(problem: Problem, untaught: Matrix, status: TagStatus, scores: Matrix) -> Model:
    """Fills the n×m `scores` from the scorer's results. Returns the arrays to store with them."""
    assert problem.features is not None
    examples = problem.given if problem.examples is None else problem.examples
    verdicts = sparse.csr_array(examples.shape) if problem.verdicts is None else problem.verdicts
    scored = examples[:, : untaught.shape[1]]
    learner = FeedbackLearner(untaught, status, scored, problem.features, problem.seed)
    names, features = learner.name_scorer(problem.added), problem.features
    model, taught = learner.learn(
        verdicts,
        examples,
        problem.added,
        names,
        lambda rows: learner.pictures(read_rows(features, rows)),
    )
    for block in blocks(len(scores), ROWS_AT_ONCE):
        pictures = learner.pictures(problem.features[block])
        revised = model.predict(untaught[block], pictures, examples[block])
        learner.apply_verdicts(revised, verdicts[block])
        scores[block] = revised
    before = flattened(status, UNTAUGHT_STATUS) | {UNTAUGHT: cast(np.ndarray, untaught)}
    return flattened(model, FEEDBACK) | before | taught.arrays()


def _groups_of_pictures(examples: sparse.csr_array, added: int) -> np.ndarray:
    """Returns the group of the tags that each picture lacks. The `added` last tags do not count."""
    return np.where(examples[:, : examples.shape[1] - added].sum(1) > 0, LACKING, UNTAGGED)


def _followed_by(status: TagStatus, added: AddedTags | None) -> TagStatus:
    """Returns the status of all tags before any answer. An added subject has too few examples."""
    if added is None:
        return status
    scored, count = len(status.kinds), len(added.kinds)
    return replace(
        status,
        kinds=np.append(status.kinds, added.kinds),
        reasons=np.append(status.reasons, np.where(added.kinds == "subject", "few", added.grounds)),
        aucs=np.append(status.aucs, np.full(count, np.nan)),
        leaders=np.append(status.leaders, scored + np.arange(count)),
    )


def _show_a_pet(examples: Pictures, people: np.ndarray) -> bool:
    """Return whether a person's name is a pet's or a boat's: its pictures are alike, and show no
    people.

    `people` has a column for each common subject that is a person, as `NameScorer` scales them.
    """
    if (count := len(examples)) < CONFIRMATIONS:
        return False
    of_people = (examples.embeddings(slice(None)) @ people).max(1) > SHOWS_PEOPLE
    likeness = (np.square(examples.rows.sum(0)).sum() - count) / (count * (count - 1))
    return bool(of_people.mean() <= 0.5 and likeness >= PET_LIKENESS)


def _confirmed(status: TagStatus, teachable: np.ndarray, gained: sparse.csr_array) -> TagStatus:
    """Return the tags' status after the answers.

    A tag that was left alone is suggested once answers give it to pictures that lacked it.

    To keep a keyword where it stands says nothing of whether pictures can show it.
    """
    needed = np.where(status.kinds == "subject", 1, CONFIRMATIONS)
    confirmed = (gained.sum(0) >= needed) & teachable & ~status.learned
    kinds = np.where(confirmed, "subject", status.kinds)
    return replace(status, kinds=kinds, reasons=np.where(confirmed, "answers", status.reasons))
