"""Picks the photos that the figures show. None is picked for coming out well."""

from pathlib import Path

import numpy as np

from retag.backbones import LONGEST_SIDE
from retag.methods.paper.words import nearest_words
from retag.photos.pixels import read_photo
from retag.pipeline.table import final_rows
from retag.research.evaluator import Evaluator
from retag.research.figures import Keypoints, Retagged
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.paper import Subvocab, Words
from retag.workdir.work import Work

TAGS_SHOWN = 4
PHOTOS_SHOWN = 8


def keypoints(work: Work, evaluator: Evaluator) -> list[Keypoints]:
    """Return a random photo with its keypoints for each of the most used tags with truth."""
    with work.open(Labels) as labels:
        carriers = labels.given()[evaluator.picture_of].T.tocsr()
    used = sorted(evaluator.truth.columns, key=lambda tag: -carriers[[tag]].nnz)[:TAGS_SHOWN]
    random, shown = np.random.default_rng(work.settings.seed), []
    with work.open(Words) as words, work.open(Subvocab) as subvocab:
        codebook, chosen = words.codebook(), subvocab.words()
    with work.open(Features) as features:
        for tag in (tag for tag in used if carriers[[tag]].nnz):
            photo = random.choice(carriers[[tag]].indices)
            keypoints = slice(*features.offsets()[evaluator.picture_of[photo] :][:2])
            rank_of = np.zeros(len(codebook), int)
            rank_of[chosen[tag]] = np.arange(chosen.shape[1]) + 1
            ranks = rank_of[nearest_words(features.descriptors()[keypoints], codebook)]
            pixels = _pixels(evaluator.source / evaluator.photos[photo])
            shown.append(
                Keypoints(evaluator.tags[tag], pixels, features.points()[keypoints], ranks)
            )
    return shown


def retagged(work: Work, evaluator: Evaluator) -> list[Retagged]:
    """Return random photos of the whole collection, with their tags before and after."""
    drawn = np.random.default_rng(work.settings.seed).permutation(evaluator.photos)[:PHOTOS_SHOWN]
    shown = {str(name): Retagged(_pixels(evaluator.source / name), [], []) for name in drawn}
    for row in final_rows(work):
        if row.photo in shown and row.column is not None:
            if row.action != "add":
                shown[row.photo].before.append(row.keyword.text)
            if row.action != "remove":
                shown[row.photo].after.append(row.keyword.text)
    return list(shown.values())


def _pixels(path: Path) -> np.ndarray:
    return np.asarray(read_photo(path, LONGEST_SIDE, srgb=False))
