"""decisions.h5 and tags.csv: which tags to add and which to remove."""

from typing import Any

import numpy as np

from retag.keywords import fold
from retag.methods.decisions import Decision
from retag.methods.decisions.likely import decide_likely
from retag.methods.decisions.top import decide_top
from retag.methods.status import STATUS, TagStatus
from retag.pipeline.table import write_table
from retag.workdir import plan
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import Scores
from retag.workdir.history.rulings import read_rulings
from retag.workdir.work import Work


def run(work: Work, record: ArtifactRecord) -> None:
    settings = work.settings
    with work.open(Scores) as made, work.open(Labels) as labels:
        scores, given, model = made.by_picture(), labels.given(), made.model(STATUS)
        status = TagStatus.of_subjects(scores.shape[1])
        if is_top := plan.rule(settings) == "top" or not scores.shape[1]:
            decision = decide_top(scores, given, settings.top)
        else:
            status = TagStatus.stored(model) or status
            listed = labels.vocabulary().levels() if settings.vocabulary else None
            decision = decide_likely(scores, given, status, settings.confidence, work.jobs, listed)
    _store(work, record, decision, status, knows_kinds=not is_top)
    write_table(work)


def _store(
    work: Work, record: ArtifactRecord, decision: Decision, status: TagStatus, knows_kinds: bool
) -> None:
    with work.open(Features) as features:
        blank = features.blank()  # nothing can be said of these, so they keep their tags
    add, remove = (changes.astype(np.float32) for changes in decision)
    if work.settings.keep_owner:
        remove.data[:] = 0
    barred = _barred(work, knows_kinds)
    for changes in (add, remove):
        if blank is not None:
            changes.data[blank.repeat(np.diff(changes.indptr))] = 0
        changes.data[barred[changes.indices]] = 0
        changes.eliminate_zeros()
    columns: dict[str, Any] = {"skill": status.aucs, "visible": status.learned & ~barred}
    if knows_kinds:
        reasons = np.where(barred, "barred", status.reasons).tolist()
        columns.update(kinds=status.kinds.tolist(), reasons=reasons, leaders=status.leaders)
    work.target(record).write(add=add, remove=remove, **columns)


def _barred(work: Work, knows_kinds: bool) -> np.ndarray:
    """Return a boolean for each tag: whether the owner's rulings forbid suggesting it."""
    rulings = read_rulings(work.origin.root)
    no_subjects = {tag for tag, kind in rulings.kinds.items() if kind != "subject"}
    barred = rulings.never if knows_kinds else rulings.never | no_subjects
    with work.open(Labels) as labels:
        return np.array([fold(tag) in barred for tag in labels.tags()], bool)
