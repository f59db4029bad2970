"""Tags for photos that were not in the run, from the model that the run stored."""

import logging
from dataclasses import replace
from pathlib import Path

from retag.errors import MissingExtra, RetagError, UsageError
from retag.methods.catalog import METHODS, resolve
from retag.methods.problem import Problem
from retag.methods.status import TagStatus
from retag.pipeline import runner
from retag.pipeline.configure import open_for_writing
from retag.pipeline.stages import decide, labels, scan
from retag.pipeline.stages.solve import scores_draft
from retag.system.blocks import Matrix, blocks
from retag.workdir import plan
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.collection import write_collection
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.paper import Words
from retag.workdir.artifacts.scores import SCORE_BLOCK, Scores
from retag.workdir.backbone import require_same_model
from retag.workdir.folder import load_settings
from retag.workdir.pictures import keywords_by_picture, open_pictures
from retag.workdir.work import Work

log = logging.getLogger(__name__)

PREDICTED_BY = "predicted_by"
"""Stands in the record of what `predict` writes, so that no other stage takes it for its own."""


def predict(trained: Work, out: Path, options: dict[str, object]) -> Work:
    """Score new photos with the model of `trained`, and return `out` as a work folder.

    `options` name the new photos, and may change how their tags are decided.
    """
    settings = trained.settings
    if not METHODS[settings.method].predict:
        able = " or ".join(name for name, method in METHODS.items() if method.predict)
        raise UsageError(f"--method {settings.method} cannot tag new photos; solve with {able}")
    if settings.features and not options.get("features"):
        raise UsageError(f"{trained.root} was learned from --features, so give --features here too")
    if settings.boxes:
        raise UsageError(f"{trained.root} was learned from --boxes, and cannot tag whole photos")
    # Another version of the method has stored its model in another form.
    runner.require_current(trained, "scores", look_at=["version"])
    require_same_model(trained)
    if load_settings(out) and (out / "labels.h5").exists():
        with Labels(out / "labels.h5") as made:
            if PREDICTED_BY not in made.record.settings:
                raise UsageError(f"{out} holds a run of its own; give --out a new folder")
    start = replace(settings, pred_probs=None)
    start = replace(start, tags=None, tags_from=None, catalog=None, features=None, sample=None)
    with open_for_writing(out, options, trained.jobs, start=start) as work:
        _read_new_photos(trained, work)
        _score(trained, work)
        return work


def _record(trained: Work, work: Work, name: str, *inputs: str) -> ArtifactRecord:
    made_from = {source: work.fingerprint(source) for source in inputs}
    return ArtifactRecord(name, {PREDICTED_BY: trained.fingerprint("scores")}, made_from, {})


def _read_new_photos(trained: Work, work: Work) -> None:
    try:
        runner.refresh(work, "collection")
    except MissingExtra as missing:
        log.warning("%s. Going on as if they had none.", missing)
        untagged = {photo.name: scan.UNREAD for photo in work.listing.photos}
        write_collection(work.target(_record(trained, work, "collection")), untagged)
    runner.refresh(work, "features")
    with trained.open(Labels) as learned:
        vocabulary, keywords = learned.vocabulary(), keywords_by_picture(work)
        hints = labels.find_hints(keywords, vocabulary, learned.hints().names)
    record = _record(trained, work, "labels", "collection", "features")
    labels.write(work, record, vocabulary, keywords, keywords, hints)
    if plan.uses_words(work.settings):
        from retag.methods.paper.words import count_words

        with trained.open(Words) as words, work.open(Features) as features:
            codebook = words.codebook()
            counts = count_words(features.descriptors(), features.offsets(), codebook, work.jobs)
        record = _record(trained, work, "words", "features")
        work.target(record).write(codebook=codebook, counts=counts)


def _score(trained: Work, work: Work) -> None:
    with work.open(Labels) as made:
        given, hints = made.given(), made.hints().marks
    score = resolve(str(METHODS[work.settings.method].predict))
    with trained.open(Scores) as scores, open_pictures(trained) as old:
        model, learned_from = scores.model(), _describe_features(old)
    record = _record(trained, work, "scores", "features", "labels")
    with (
        open_pictures(work) as features,
        work.open(Features) as extracted,
        scores_draft(work, record) as draft,
    ):
        windows = extracted.windows()
        if (found := _describe_features(features)) != learned_from:
            raise RetagError(f"the model takes {learned_from}, and these are {found}")
        for block in blocks(len(features) if given.shape[1] else 0, SCORE_BLOCK[0]):
            parts = None if windows is None else windows[block]
            new = Problem(
                given[block], features[block], windows=parts, hints=hints[block], jobs=work.jobs
            )
            draft.scores[block] = score(model, new)
        status = TagStatus.stored(model)
        draft.note_solution([], True, status.for_new_pictures().arrays() if status else {})
    decide.run(work, _record(trained, work, "decisions", "collection", "labels", "scores"))


def _describe_features(features: Matrix) -> str:
    kind = "embeddings" if features.dtype.kind == "f" else "word counts"
    return f"{kind} of {features.shape[1]} numbers"
