"""The likeliest label errors of a finished run."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from retag.errors import UsageError
from retag.findings import MIN_PROBABILITY, Confusion, Suspect, Suspects
from retag.keywords import Role
from retag.methods.catalog import METHODS
from retag.methods.suspects.ranking import LIKELY, Finding, confused_pairs, rank_errors
from retag.photos.regions import split_box_name
from retag.pipeline.queries.duplicates import Marks, find_duplicates
from retag.sources.splits import splits_by_folder
from retag.tags.classes import DatasetInfo
from retag.workdir.artifacts.decisions import Decisions
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import Scores
from retag.workdir.pictures import keywords_by_picture, picture_rows, verdict_cells
from retag.workdir.work import Work

MIN_CONFUSION = 0.5
"""Two tags are named as confused if this many swaps between them are expected."""


def has_probabilities(work: Work) -> bool:
    return METHODS[work.settings.method].calibrated


def find_suspects(
    work: Work,
    min_probability: float = MIN_PROBABILITY,
    duplicates: bool = True,
    top: int | None = None,
) -> Suspects:
    """Return the errors that have at least `min_probability`, or the `top` likeliest of them.

    What the owner has answered is none.
    """
    if not has_probabilities(work):
        raise UsageError(
            f"--method {work.settings.method} ranks photos but gives no probabilities; "
            "suspects need a run with --preset best"
        )
    if not 0 <= min_probability <= 1:
        raise UsageError(f"a probability is between 0 and 1, not {min_probability}")
    dataset = work.dataset()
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
            top=top,
        )
    tags = vocabulary.names
    keywords = set().union(*keywords_by_picture(work))
    rare = {k.text for k in keywords if k.role == Role.OWN and vocabulary.column(k) is None}
    labelled = {
        photos[row]: [tags[tag] for tag in given.rows[row]] for row in np.flatnonzero(listed)
    }
    copies = find_duplicates(work, _marks(labelled, dataset), bool(dataset)) if duplicates else []
    suspects = sorted((_named(f, photos, tags) for f in findings), key=lambda s: -s.probability)
    return Suspects(
        (suspect for suspect in suspects[:top] if suspect.probability >= min_probability),
        photos=len(labelled),
        expected_errors=expected,
        confused=[
            Confusion(tags[one], tags[other], swaps)
            for one, other, swaps in confused_pairs(findings)
            if swaps >= MIN_CONFUSION
        ],
        duplicates=copies,
        unchecked=[tags[tag] for tag in np.flatnonzero(~checked)] + sorted(rare),
    )


def misfits(work: Work, outliers: bool = False, twins: bool = False) -> dict[str, str]:
    """Return why each picture that does not belong in a data set is left out of its copy.

    Those that were rejected for every class always are. `outliers` adds the likely ones, and
    `twins` the photos of the training split that have a copy in another split.
    """
    dataset, reasons = work.dataset(), dict[str, str]()
    found = find_suspects(work, LIKELY, twins) if outliers or twins else None
    if dataset and dataset.one_each:
        with work.open(Labels) as labels:
            vocabulary = labels.vocabulary()
        rejections = Counter(
            row for (row, _), yes in verdict_cells(work, vocabulary).items() if not yes
        )
        rejected = (
            p for p, row in picture_rows(work).items() if rejections[row] == len(vocabulary)
        )
        reasons |= dict.fromkeys(rejected, "you found it to show none of the classes")
    if found is not None:
        likely = (suspect.photo for suspect in found if outliers and suspect.kind == "outlier")
        reasons |= dict.fromkeys(likely, "it seems to show none of the classes")
        for group in found.duplicates:
            splits = dict(zip(group.photos, group.splits, strict=True))
            held_out = [photo for photo in splits if set(splits[photo]) - {"train"}]
            trained_on = (photo for photo in splits if held_out and splits[photo] == ["train"])
            reasons |= dict.fromkeys(trained_on, f"it is a copy of {held_out[0]}")
    return reasons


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


def _marks(labelled: Mapping[str, list[str]], dataset: DatasetInfo | None) -> dict[str, Marks]:
    """Return the labels and the splits of each whole photo, given those of the pictures."""
    labels: defaultdict[str, set[str]] = defaultdict(set)
    for picture, tags in labelled.items():
        labels[split_box_name(picture)[0]].update(tags)
    splits: dict[str, Sequence[str]] = {p: [split] for p, split in splits_by_folder(labels).items()}
    splits |= dataset.splits if dataset else {}
    return {p: Marks(sorted(labels[p]), sorted(set(splits.get(p, ())))) for p in labels}


def _named(finding: Finding, photos: Sequence[str], tags: Sequence[str]) -> Suspect:
    """Return the finding with its photo and tags by name.

    A photo that takes one class and has none lacks a label if any of the rivals is true.
    """
    row, kind, tag, probability, others = finding
    rivals = {tags[tag]: probability} if kind == "missing" else {}
    rivals |= {tags[rival.tag]: rival.probability for rival in others if kind != "outlier"}
    given = None if kind == "missing" else tags[tag]
    probability = min(sum(rivals.values()), 1) if kind == "missing" else probability
    return Suspect(photos[row], kind, given, next(iter(rivals), None), probability, rivals)
