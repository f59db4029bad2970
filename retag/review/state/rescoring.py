"""Gives the scores and changes that a run would give for any answers, without making that run.

It starts from the stored scores before any answer, and calls the same `FeedbackLearner` and the
same `decide_likely` as a run does.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from retag.keywords import Keyword, Role, fold
from retag.methods.decisions.likely import decide_likely
from retag.methods.learning.feedback import (
    UNTAUGHT,
    UNTAUGHT_STATUS,
    FeedbackLearner,
    FeedbackModel,
    status_before_answers,
)
from retag.methods.learning.network import log_odds_of
from retag.methods.learning.sampling import ROWS_AT_ONCE
from retag.methods.meanings import pooled
from retag.methods.status import STATUS, TagStatus
from retag.methods.teaching.added import AddedTags, NameScorer
from retag.methods.teaching.thoroughness import LACKING
from retag.pipeline.knowledge.added_tags import extend_vocabulary, names_beyond, read_added_tags
from retag.pipeline.knowledge.tags import read_library
from retag.pipeline.queries.rank import unknown_tag
from retag.pipeline.stages.labels import overridden, verdict_matrix
from retag.review.state.answers import Answers
from retag.review.state.run import Run
from retag.sync.owner_keywords import owners_keywords
from retag.system.blocks import blocks, map_blocks
from retag.tags.library import Library
from retag.tags.rulings import Rulings
from retag.tags.vocabulary import Vocabulary
from retag.workdir import plan
from retag.workdir.artifacts.artifact import digest
from retag.workdir.artifacts.decisions import Decisions
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import Scores
from retag.workdir.pictures import open_pictures

PLAUSIBLE = 0.05
"""A tag that a picture lacks is in no doubt below this probability."""


class OpenCells(NamedTuple):
    """The cells without an answer that hold a suggested tag, or that could plausibly get one."""

    rows: np.ndarray
    tags: np.ndarray
    scores: np.ndarray
    is_given: np.ndarray


@dataclass(frozen=True)
class Repair:
    """The scores and changes for one set of answers. The matrices are pictures × tags."""

    vocabulary: Vocabulary
    status: TagStatus
    suggested: np.ndarray
    """For each tag, whether it is added and removed by what the pictures show."""
    readable: np.ndarray
    untaught: np.ndarray
    """The scores before any answer."""
    scores: np.ndarray
    given: sparse.csr_array
    """The tags that the pictures carry, with the answers applied."""
    answered: sparse.csr_array
    """+1 where an answer confirms the tag, and −1 where one denies it."""
    fixed: sparse.csr_array
    """The cells that hold a keyword which is never changed."""
    add: sparse.csc_array
    """With `remove`: the confidence of each change that has no answer."""
    remove: sparse.csc_array
    before_answer: sparse.csc_array
    """Of each answered cell, the confidence of the change that it would be without its answer."""
    shifts: np.ndarray
    """What each tag's log odds have gained from the answers on other tags."""

    @cached_property
    def covered(self) -> sparse.csr_array:
        """Where a picture has the tag, or one that means the same."""
        return pooled(self.given, self.status.leaders)

    @cached_property
    def leads(self) -> np.ndarray:
        """For each tag, whether it is the one of its synonyms that is added."""
        return self.status.leaders == np.arange(len(self.vocabulary))

    @cached_property
    def open_cells(self) -> OpenCells:
        is_open = (self.scores > PLAUSIBLE) & self.leads
        is_open[self.covered.nonzero()] = False
        is_open[self.given.nonzero()] = True
        is_open[self.answered.nonzero()] = is_open[~self.readable] = False
        rows, tags = np.unravel_index(np.flatnonzero(is_open & self.suggested), is_open.shape)
        return OpenCells(rows, tags, self.scores[rows, tags], marked(self.given, rows, tags))


def marked(matrix: sparse.csr_array, rows: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """Return which of these cells are not zero."""
    return matrix[rows, tags] != 0 if len(rows) else np.zeros(0, bool)


class _Tags(NamedTuple):
    """All that follows from a vocabulary, whatever the answers are."""

    carried: sparse.csr_array
    """The keywords that are in the files now."""
    fixed: sparse.csr_array
    examples: sparse.csr_array
    """The owner's keywords, as if nothing had been exported."""
    added: AddedTags | None
    names: NameScorer
    untaught: np.ndarray


class Rescorer:
    """Reads the artifacts once."""

    def __init__(self, run: Run) -> None:
        self._run, self._work, work = run, run.work, run.work
        with work.open(Labels) as labels, work.open(Scores) as scores:
            status = _status_before_answers(scores)
            self.learns = plan.rule(work.settings) == "likely" and status is not None
            """Whether answers change the suggestions at once. Else only a run learns from them."""
            whole = labels.vocabulary(), labels.examples()
            self._scored, self._examples = labels.before_answers() if self.learns else whole
            stored = scores.model(UNTAUGHT).get(UNTAUGHT) if self.learns else None
            self._untaught = scores.by_picture()[:] if stored is None else stored
        self._changes = (sparse.csr_array(self._examples.shape, dtype=np.float32),) * 2
        self._status = status if status and self.learns else self._read_decisions()
        with open_pictures(work) as features:
            learned = self._untaught, self._status, self._examples
            self._learner = FeedbackLearner(*learned, features, work.settings.seed)
            self._pictures = self._learner.pictures(features)
        self.rows = self._pictures.rows
        """The features, as a `Correction` takes them."""
        self.scored = len(self._scored)
        """The number of tags that are in the vocabulary whatever the answers are."""
        self._vocabulary = lru_cache(4)(self._extend)
        self._tags = lru_cache(1)(self._read_tags)
        self._alone = lru_cache(64)(self._read_alone)
        self.would_join = lru_cache(1024)(self._would_join)
        self._crowds: dict[int, np.ndarray] = {}

    def fingerprint(self) -> str:
        """Return a digest that stays the same through a run that has only taken in answers."""
        scores = hashlib.sha256(np.ascontiguousarray(self._untaught).data).hexdigest()
        status = [array.tolist() for array in (self._status.reasons, self._status.leaders)]
        return digest([scores, status, self._scored.names, asdict(self._work.settings)])

    def rescore(self, answers: Answers, rulings: Rulings) -> Repair:
        settings, readable = self._work.settings, self._run.readable
        beyond = names_beyond(self._scored, answers.verdicts) if self.learns else {}
        vocabulary = self._vocabulary(tuple(beyond.items()))
        added = map(fold, vocabulary.names[len(self._scored) :])
        ruled = tuple((tag, rulings.kinds[tag]) for tag in added if tag in rulings.kinds)
        tags = self._tags(vocabulary, ruled)
        answered, taught = (
            verdict_matrix(verdicts, self._run.rows, vocabulary, len(self.rows))
            for verdicts in (answers.verdicts, answers.teaching_verdicts)
        )
        given, confidence = overridden(tags.carried, answered), settings.confidence
        if self.learns and len(vocabulary):
            learned_on = tags.examples, tags.added, tags.names, self._pictures.only
            model, status = self._learner.learn(taught, *learned_on)
            scores, shifts = self._revised(model, tags), model.shifts[LACKING]
            before = _changes_if_unanswered(scores, answered, tags.carried, status, confidence)
            self._learner.apply_verdicts(scores, taught)
            listed = vocabulary.levels() if settings.vocabulary else None
            add, remove = decide_likely(scores, given, status, confidence, self._work.jobs, listed)
        else:
            scores, status, shifts = tags.untaught, self._status, np.zeros(len(vocabulary))
            add, remove = self._changes
            before = (add + remove).multiply(answered != 0)
        allowed = ~_silenced(vocabulary, status, rulings)
        closed = (answered != 0) + (tags.fixed != 0)

        def still_open(changes: sparse.csr_array) -> sparse.csc_array:
            return _compact((changes - changes * closed) * allowed * readable[:, None])

        changes = still_open(add), still_open(remove * (not settings.keep_owner))
        about = vocabulary, status, status.learned & allowed, readable, tags.untaught, scores
        cells = given, answered, tags.fixed, *changes, _compact(before * allowed)
        return Repair(*about, *cells, shifts)

    def _revised(self, model: FeedbackModel, tags: _Tags) -> np.ndarray:
        """Return the scores after the answers. Blocks of them stay in the processor's cache."""
        scores = np.empty_like(tags.untaught)

        def revise(block: slice) -> None:
            scores[block] = model.revise(
                tags.untaught[block], self.rows[block], tags.examples[block]
            )

        list(map_blocks(revise, len(scores), ROWS_AT_ONCE, self._work.jobs))
        return scores

    def untaught(self, repair: Repair, tag: str) -> np.ndarray:
        """Return any tag's log odds before its own answers."""
        if (column := repair.vocabulary.find(tag)) is None:
            return log_odds_of(self._alone(tag))
        return log_odds_of(repair.untaught[:, column]) + np.float32(repair.shifts[column])

    def _would_join(self, tag: str) -> bool:
        """Return whether a name is in the vocabulary once an answer has given it to a picture."""
        return self._extend(((tag, True),)).find(tag) is not None

    def alike(self, picture: int) -> np.ndarray:
        """Return each picture's cosine similarity to this one."""
        return self.rows @ self.rows[picture]

    def search(self, repair: Repair, words: str) -> np.ndarray:
        """Return scores for a suggested tag, or for any words if the backbone reads text."""
        column = repair.vocabulary.find(words)
        if column is not None and repair.suggested[column]:
            return repair.scores[:, column]
        if (read := self._run.read_words(words)) is None:
            raise unknown_tag(repair.vocabulary.names, words)
        space = self._learner.space
        [direction] = space.directions(read[0].pictured)
        return self.rows @ direction * self._pictures.lengths + space.mean @ direction

    def _read_decisions(self) -> TagStatus:
        """Return the tags' status as the run stored it.

        For a rule that does not learn at once, the run's decisions are all that is known.
        """
        with self._work.open(Decisions) as made:
            self._changes = made.changes("add"), made.changes("remove")
            reasons = np.where(made.visible(), "examples", "unseen")
            return replace(TagStatus.of_subjects(len(reasons)), reasons=reasons, aucs=made.aucs())

    def _extend(self, answered: tuple[tuple[str, bool], ...]) -> Vocabulary:
        if not answered:
            return self._scored
        return extend_vocabulary(self._work, self._scored, self._owners, dict(answered))

    def _read_tags(self, vocabulary: Vocabulary, ruled: tuple[tuple[str, str], ...]) -> _Tags:
        scored = self.scored
        carried = vocabulary.marks(self._run.keywords, Role.OWN)
        fixed = vocabulary.marks(self._run.keywords, Role.ANCESTOR, Role.PROTECTED) > carried
        if len(vocabulary) == scored:
            no_names = self._learner.name_scorer(None)
            return _Tags(carried, fixed, self._examples, None, no_names, self._untaught)
        uses = vocabulary.marks(self._owners, Role.OWN)[:, scored:]
        examples = sparse.hstack([self._examples, uses], format="csr")
        library = replace(self._library, rulings=Rulings(kinds=dict(ruled)))
        added = read_added_tags(library, vocabulary, examples, scored)
        scorer = self._learner.name_scorer(added)
        untaught = np.hstack([self._untaught, self._by_name(scorer)])
        return _Tags(carried, fixed, examples, added, scorer, untaught)

    def _read_alone(self, tag: str) -> np.ndarray:
        unused = sparse.csr_array((len(self.rows), 1), dtype=np.float32)
        added = read_added_tags(self._library, Vocabulary([tag], [(tag,)]), unused, 0)
        return self._by_name(self._learner.name_scorer(added))[:, 0]

    def _by_name(self, scorer: NameScorer) -> np.ndarray:
        scores = []
        for block in blocks(len(self.rows), ROWS_AT_ONCE):
            embeddings = self._pictures.embeddings(block)
            if block.start not in self._crowds:
                self._crowds[block.start] = scorer.crowd(embeddings)
            scores.append(scorer.probabilities(embeddings, self._crowds[block.start]))
        return np.vstack(scores)

    @cached_property
    def _owners(self) -> Sequence[list[Keyword]]:
        return owners_keywords(self._work, self._run.keywords)

    @cached_property
    def _library(self) -> Library:
        return read_library(self._work, self._scored, self._examples)


def _status_before_answers(scores: Scores) -> TagStatus | None:
    if not scores.by_picture().shape[1]:
        return TagStatus.of_subjects(0)
    return status_before_answers(scores.model(UNTAUGHT_STATUS) | scores.model(STATUS))


def _changes_if_unanswered(
    scores: np.ndarray,
    answered: sparse.csr_array,
    carried: sparse.csr_array,
    status: TagStatus,
    confidence: float,
) -> sparse.csr_array:
    """Return the confidence of each change that the rule would make in an answered cell."""
    rows = np.unique(answered.nonzero()[0])
    if not len(rows):
        return sparse.csr_array(answered.shape, dtype=np.float32)
    pictures, tags = status.exceptions[:, np.isin(status.exceptions[0], rows)]
    status = replace(status, exceptions=np.array([np.searchsorted(rows, pictures), tags]))
    decision = decide_likely(scores[rows], carried[rows], status, confidence, 1)
    changes = sparse.coo_array((decision.add + decision.remove) * (answered[rows] != 0))
    return sparse.csr_array((changes.data, (rows[changes.row], changes.col)), answered.shape)


def _silenced(vocabulary: Vocabulary, status: TagStatus, rulings: Rulings) -> np.ndarray:
    """Return the tags that are never suggested, or not until a run has learned their new kind."""
    silenced = [
        tag in rulings.never or rulings.kinds.get(tag, kind) not in ("subject", kind)
        for tag, kind in zip(map(fold, vocabulary.names), status.kinds.tolist(), strict=True)
    ]
    return np.array(silenced, bool)


def _compact(changes: sparse.sparray) -> sparse.csc_array:
    by_tag = sparse.csc_array(changes)
    by_tag.eliminate_zeros()
    return by_tag
