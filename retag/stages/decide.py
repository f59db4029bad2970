"""decisions.h5 and tags.csv: which tags to add and which to remove."""

import h5py
import numpy as np
from scipy import sparse

from retag.files.store.artifact import Record
from retag.files.store.columns import get_arrays, get_sparse, put_sparse
from retag.methods.decisions import Decision
from retag.methods.decisions.top import decide_top
from retag.methods.problem import Model
from retag.stages import plan
from retag.stages.labels import read_labels
from retag.stages.solve import picture_scores
from retag.stages.table import write_table
from retag.stages.work import Work


def run(work: Work, record: Record) -> None:
    with work.open("scores") as file:
        model = stored_model(file)
    decide(work, record, model)


def decide(work: Work, record: Record, model: Model) -> None:
    """Decide on the folder's scores, which `model` gave, and write the table."""
    settings, (given, _) = work.settings, read_labels(work)
    with work.open("scores") as file:
        scores = picture_scores(file)
        if plan.rule(settings) == "top" or not scores.shape[1]:
            decision = decide_top(scores, given, settings.top)
        else:
            from retag.methods.decisions.likely import decide_likely  # slow to import

            decision = decide_likely(scores, given, model, settings.confidence, work.jobs)
    _store(work, record, decision)
    write_table(work)


def _store(work: Work, record: Record, decision: Decision) -> None:
    blank = _blank(work)
    with work.create(record) as file:
        for name, changes in (("add", decision.add), ("remove", decision.remove)):
            changes = sparse.csr_array(changes, dtype=np.float32, copy=True)
            if name == "remove" and work.settings.keep_owner:
                changes.data[:] = 0
            if blank is not None:
                changes.data[blank.repeat(np.diff(changes.indptr))] = 0
            changes.eliminate_zeros()
            put_sparse(file, name, changes)
        file.update(skill=decision.skill, visible=decision.visible)


def read_decision(work: Work) -> Decision:
    """The machine's suggestions, with a row for each picture. No verdict is applied to them."""
    with work.open("decisions") as file:
        add, remove = get_sparse(file, "add"), get_sparse(file, "remove")
        return Decision(add, remove, file["skill"][:], file["visible"][:])


def stored_model(scores: h5py.File) -> Model:
    return get_arrays(scores["model"]) if "model" in scores else {}


def _blank(work: Work) -> np.ndarray | None:
    """The pictures with no visual word, of which nothing can be said: they keep their tags."""
    with work.open("features") as features:
        if "counts" in features:
            return ~features["counts"][:].any(1)
        return np.diff(features["offsets"][:]) == 0 if "descriptors" in features else None
