"""Propagation repeated on its own result. Each round is a branch, and is resumed like any run."""

import numpy as np

from retag.files.store.artifact import Record
from retag.files.store.columns import get_sparse
from retag.files.store.vocabulary import get_hints, get_vocabulary
from retag.methods.decisions.top import top_tags
from retag.stages import runner
from retag.stages.labels import write_labels
from retag.stages.plan import needed
from retag.stages.solve import picture_scores
from retag.stages.work import Work

REPEATED = ("subvocab", "graphs", "tagsim", "scores")


def solve_in_rounds(work: Work, record: Record) -> None:
    with work.open("labels") as labels:
        vocabulary, hints = get_vocabulary(labels), get_hints(labels)
        owners, verdicts = get_sparse(labels, "given"), get_sparse(labels, "verdicts")
    latest = work.branch("rounds/1", rounds=1)
    runner.refresh(latest, "scores")
    for number in range(2, work.settings.rounds + 1):
        with latest.open("scores") as file:
            given = top_tags(picture_scores(file), work.settings.top).astype(np.float32)
        if work.settings.keep_owner:
            given = given.maximum(owners)
        made_from = Record("labels", record.settings, {"scores": latest.fingerprint("scores")}, {})
        latest = work.branch(f"rounds/{number}", rounds=1)
        write_labels(latest, made_from, vocabulary, given, verdicts, hints)
        for name in needed(latest.settings, "scores"):
            if name in REPEATED:
                runner.refresh(latest, name)
    with latest.open("scores") as last, work.create(record) as file:
        for name in last:
            last.copy(name, file)
        file.attrs.update({key: last.attrs[key] for key in last.attrs if key not in file.attrs})
