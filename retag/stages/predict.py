"""Tags for photos that were not in the run, from the model that the run stored."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from retag.errors import MissingExtra, RetagError, UsageError
from retag.files.store.artifact import Record, record_of
from retag.files.store.columns import SCORE_BLOCK
from retag.files.store.folder import load_settings
from retag.files.store.vocabulary import get_vocabulary
from retag.methods.blocks import blocks
from retag.methods.catalog import METHODS, resolve
from retag.methods.features.words import count_words
from retag.methods.problem import Problem
from retag.stages import labels, plan, runner, scan
from retag.stages.configure import working
from retag.stages.decide import decide, stored_model
from retag.stages.pictures import open_pictures
from retag.stages.solve import scores_file
from retag.stages.work import Work

log = logging.getLogger(__name__)

MARK = "predicted_by"
"""Stands in the record of what `predict` writes, so that no other stage takes it for its own."""


def predict(trained: Work, out: Path, options: dict[str, object]) -> Work:
    """Fill `out` like a work folder. `options` name the new photos, and may change the decision."""
    settings = trained.settings
    if not METHODS[settings.method].predict:
        able = " or ".join(name for name, method in METHODS.items() if method.predict)
        raise UsageError(f"--method {settings.method} cannot tag new photos; solve with {able}")
    if settings.features and not options.get("features"):
        raise UsageError(f"{trained.root} was learned from --features, so give --features here too")
    runner.require_current(trained, "scores")
    _check_out(out)
    start = replace(settings, tags=None, features=None, sample=None)
    with working(out, options, trained.jobs, start=start) as work:
        _read_new_photos(trained, work)
        _score(trained, work)
        return work


def _check_out(out: Path) -> None:
    if (there := load_settings(out)) and (out / "labels.h5").exists():
        with Work(out, there).open("labels") as file:
            if MARK not in record_of(file).settings:
                raise UsageError(f"{out} holds a run of its own; give --out a new folder")


def _record(trained: Work, work: Work, name: str, *inputs: str) -> Record:
    made_from = {source: work.fingerprint(source) for source in inputs}
    return Record(name, {MARK: trained.fingerprint("scores")}, made_from, {})


def _read_new_photos(trained: Work, work: Work) -> None:
    try:
        runner.refresh(work, "collection")
    except MissingExtra as missing:
        log.warning("%s. Going on as if they had none.", missing)
        untagged = [None] * len(work.listing.photos)
        scan.write_collection(work, _record(trained, work, "collection"), untagged)
    runner.refresh(work, "features")
    with trained.open("labels") as file:
        vocabulary = get_vocabulary(file)
    record = _record(trained, work, "labels", "collection", "features")
    hints = labels.read_hints(trained).names
    labels.label(work, record, labels.keywords_by_picture(work), vocabulary, hints)
    if plan.uses_words(work.settings):
        with trained.open("words") as words, work.open("features") as features:
            codebook, offsets = words["codebook"][:], features["offsets"][:]
            counts = count_words(features["descriptors"], offsets, codebook, work.jobs)
        with work.create(_record(trained, work, "words", "features")) as file:
            file.update(codebook=codebook, counts=counts)


def _score(trained: Work, work: Work) -> None:
    settings, (given, _) = work.settings, labels.read_labels(work)
    hints = labels.read_hints(work).marks
    score = resolve(str(METHODS[settings.method].predict))
    with trained.open("scores") as file, open_pictures(trained) as old:
        model, learned_from = stored_model(file), _kind(old)
    record = _record(trained, work, "scores", "features", "labels")
    with open_pictures(work) as features, scores_file(work, record) as (_, scores):
        if _kind(features) != learned_from:
            raise RetagError(f"the model takes {learned_from}, and these are {_kind(features)}")
        for block in blocks(len(features) if given.shape[1] else 0, SCORE_BLOCK[0]):
            scores[block] = score(model, Problem(given[block], features[block], hints=hints[block]))
    decide(work, _record(trained, work, "decisions", "collection", "labels", "scores"), model)


def _kind(features: np.ndarray) -> str:
    kind = "embeddings" if features.dtype.kind == "f" else "word counts"
    return f"{kind} of {features.shape[1]} numbers"
