"""The likeliest label errors of a finished run."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from retag.errors import UsageError
from retag.findings import MIN_PROBABILITY, Confusion, Suspect, Suspects
from retag.keywords import Role
from retag.methods.catalog import METHODS
from retag.methods.suspects.ranking import Finding, confused_pairs, rank_errors
from retag.pipeline.queries.duplicates import Picture, find_duplicates
from retag.sources.splits import splits_by_folder
from retag.tags.classes import DatasetInfo
from retag.workdir.artifacts.decisions import Decisions
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import Scores
from retag.workdir.dataset import dataset_info
from retag.workdir.pictures import keywords_by_picture, verdict_cells
from retag.workdir.work import Work

MIN_CONFUSION = 0.5
"""Two tags are named as confused if this many swaps between them are expected."""


def has_probabilities(work: Work) -> bool:
    return METHODS[work.settings.method].calibrated


def find_suspects(
    work: Work, min_probability: float = MIN_PROBABILITY, duplicates: bool = True
) -> Suspects:
    """Return the errors that have at least `min_probability`.

    What the owner has answered is none.
    """
    if not has_probabilities(work):
        raise UsageError(
            f"--method {work.settings.method} ranks photos but gives no probabilities; "
            "suspects need a run with --preset best"
        )
    if not 0 <= min_probability <= 1:
        raise UsageError(f"a probability is between 0 and 1, not {min_probability}")
    dataset = dataset_info(work)
    with work.open(Labels) as labels, work.open(Features) as features:
        vocabulary, given = labels.vocabulary(), labels.given().tolil()
        names, blank = features.photos(), features.blank()
        photos = [names[index] for index in features.pictures().tolist()]
    answered = sparse.lil_array(given.shape, dtype=bool)
    for cell, is_true in verdict_cells(work, vocabulary).items():
        given[cell], answered[cell] = is_true, True
    unlisted = set(dataset.unlisted if dataset else ())
    listed = np.array([photo not in unlisted for photo in photos])
    checked = _checked_tags(work, are_classes=dataset is not None)
    with work.open(Scores) as scores:
        findings, expected = rank_errors(
            scores.by_picture(),
            given.tocsr(),
            min_probability=min(min_probability, MIN_PROBABILITY),
            one_each=bool(dataset and dataset.one_each),
            answered=answered.tocsr(),
            tags=checked,
            rows=listed if blank is None else listed & ~blank,
        )
    tags = vocabulary.names
    owned = [[k for k in own if k.role == Role.OWN] for own in keywords_by_picture(work)]
    rare = {k.text for k in set().union(*owned) if vocabulary.column(k) is None}
    labelled = [sorted(tags[tag] for tag in own) for own in given.rows]
    pictures = _pictures(photos, labelled, listed, dataset)
    suspects = sorted((_named(own, photos, tags) for own in findings), key=lambda s: -s.probability)
    return Suspects(
        (suspect for suspect in suspects if suspect.probability >= min_probability),
        photos=len(pictures),
        expected_errors=expected,
        confused=[
            Confusion(tags[one], tags[other], swaps)
            for one, other, swaps in confused_pairs(findings)
            if swaps >= MIN_CONFUSION
        ],
        duplicates=find_duplicates(work, pictures) if duplicates else [],
        unchecked=[tags[tag] for tag in np.flatnonzero(~checked)] + sorted(rare),
    )


def _checked_tags(work: Work, are_classes: bool) -> np.ndarray:
    """Return every class, or the keywords that a run may change: of synonyms, the one that it adds.

    A tag that the owner has ruled out is never checked.
    """
    with work.open(Decisions) as decisions:
        visible, tag_kinds = decisions.visible(), decisions.tag_kinds()
    if tag_kinds is None:
        return visible
    if are_classes:
        return (np.array(tag_kinds.kinds) == "subject") & (np.array(tag_kinds.reasons) != "barred")
    return visible & (np.arange(len(visible)) == tag_kinds.leaders)


def _pictures(
    photos: Sequence[str], labels: list[list[str]], listed: np.ndarray, dataset: DatasetInfo | None
) -> dict[int, Picture]:
    splits = {photo: [split] for photo, split in splits_by_folder(photos).items()}
    splits |= {photo: sorted(set(own)) for photo, own in dataset.splits.items()} if dataset else {}
    return {
        row: Picture(photos[row], labels[row], splits.get(photos[row], []))
        for row in np.flatnonzero(listed).tolist()
    }


def _named(finding: Finding, photos: Sequence[str], tags: Sequence[str]) -> Suspect:
    """Return the finding with its photo and tags by name.

    A photo that takes one class and has none lacks a label if any of the rivals is true.
    """
    row, kind, tag, probability, others = finding
    rivals = {tags[tag]: probability} if kind == "missing" else {}
    rivals |= {tags[rival.tag]: rival.probability for rival in others}
    given = None if kind == "missing" else tags[tag]
    probability = min(sum(rivals.values()), 1) if kind == "missing" else probability
    return Suspect(photos[row], kind, given, next(iter(rivals), None), probability, rivals)
