"""subvocab.h5: the K visual words that describe each tag best."""

import logging
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from retag.methods.catalog import PAPER_GRID
from retag.methods.paper.dvw import dvw_scores
from retag.methods.paper.nttsvsv import best_words, nttsvsv_scores
from retag.pipeline.budget import check_capacity
from retag.pipeline.pool import run_chunks
from retag.system.blocks import blocks
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.labels import Labels
from retag.workdir.pictures import read_counts
from retag.workdir.work import Work

log = logging.getLogger(__name__)

TAGS_A_TASK = 16


class WordUsage(NamedTuple):
    """How often each visual word occurs in the whole collection, and in how many photos."""

    word_totals: np.ndarray
    word_photos: np.ndarray
    photos: int


def run(work: Work, record: ArtifactRecord) -> None:
    settings, counts = work.settings, read_counts(work)
    with work.open(Labels) as labels:
        carriers = labels.given().T.tocsr()
    check_capacity(work, len(counts), carriers.shape[0])  # now, and not after hours of graphs
    usage = WordUsage(counts.sum(0, dtype=np.int64), np.count_nonzero(counts, axis=0), len(counts))
    searching = settings.search and settings.selector == "nttsvsv"
    pairs = list(product(PAPER_GRID, PAPER_GRID)) if searching else [(settings.c1, settings.c2)]
    groups = blocks(carriers.shape[0], TAGS_A_TASK)

    def photos_of(group: int) -> list[np.ndarray]:
        tags = range(groups[group].start, groups[group].stop)
        return [counts[carriers.indices[slice(*carriers.indptr[t : t + 2])]] for t in tags]

    score = partial(_score_words, settings.selector, pairs, usage)
    chunks = run_chunks(work, record, score, len(groups), photos_of, "tag group")
    scores, sums = np.zeros((len(pairs), 0, counts.shape[1])), np.zeros(len(pairs))
    if parts := [chunks.load(group) for group in range(len(groups))]:
        scores = np.concatenate([part["scores"] for part in parts], axis=1)
        sums = np.sum([part["sums"] for part in parts], axis=0)
    picked = int(np.argmin(sums))
    size = min(settings.subvocab_size, counts.shape[1])
    words = [best_words(row, usage.word_totals, size) for row in scores[picked]]
    with work.target(record).create() as file:
        file["words"] = np.array(words, np.int32).reshape(-1, size)
        file["scores"] = scores[picked].astype(np.float32)
        if searching:
            log.info("subvocab: the search picked c1 = %g, c2 = %g", *pairs[picked])
            file["search"] = np.column_stack([pairs, sums])
            file.attrs["c1"], file.attrs["c2"] = pairs[picked]


def _score_words(
    selector: str, pairs: list[tuple[float, float]], usage: WordUsage, tags: list[np.ndarray]
) -> dict[str, np.ndarray]:
    """Score the words for each pair (c1, c2) and each tag, given each tag's word counts.

    Returns `scores` (pairs × tags × words), and for each pair the `sums` of which the least wins.
    """
    scores = np.zeros((len(pairs), len(tags), len(usage.word_totals)))
    sums = np.zeros(len(pairs))
    for (pair, weights), (tag, counts) in product(enumerate(pairs), enumerate(tags)):
        if selector == "dvw":
            scores[pair, tag] = dvw_scores(counts, *usage)
        else:
            scores[pair, tag], bare = nttsvsv_scores(counts, usage.word_totals, *weights)
            sums[pair] += bare
    return {"scores": scores, "sums": sums}
