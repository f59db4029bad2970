"""Propagation repeated on its own result. Each round is a branch, and is resumed like any run."""

from collections.abc import Callable

import numpy as np

from retag.methods.decisions.top import top_tags
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.labels import Labels, write_labels
from retag.workdir.artifacts.scores import Scores
from retag.workdir.plan import needed
from retag.workdir.work import Work

REPEATED = ("subvocab", "graphs", "tagsim", "scores")


def solve_in_rounds(
    work: Work, record: ArtifactRecord, refresh: Callable[[Work, str], bool]
) -> None:
    """Write scores.h5 after `--rounds` solves, each from the best tags of the one before."""
    with work.open(Labels) as labels:
        vocabulary, hints = labels.vocabulary(), labels.hints()
        owners, verdicts = labels.given(), labels.verdicts()
    latest = work.branch("rounds/1", rounds=1)
    refresh(latest, "scores")
    for number in range(2, work.settings.rounds + 1):
        with latest.open(Scores) as scores:
            given = top_tags(scores.by_picture(), work.settings.top).astype(np.float32)
        if work.settings.keep_owner:
            given = given.maximum(owners)
        made_from = ArtifactRecord(
            "labels", record.settings, {"scores": latest.fingerprint("scores")}, {}
        )
        latest = work.branch(f"rounds/{number}", rounds=1)
        write_labels(latest.target(made_from), vocabulary, given, verdicts, hints)
        for name in needed(latest.settings, "scores"):
            if name in REPEATED:
                refresh(latest, name)
    with latest.open(Scores) as last:
        last.copy_to(work.target(record))
