"""graphs.h5: each picture's nearest pictures, by each tag's words or by all words."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.methods.paper.graphs import coverage
from retag.methods.paper.graphs.lists import MOST_PHOTOS
from retag.pipeline.pool import run_chunks
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.chunks import load_chunk
from retag.workdir.artifacts.paper import Subvocab, write_graphs
from retag.workdir.pictures import read_counts
from retag.workdir.work import Work

log = logging.getLogger(__name__)

EXACT_UP_TO = 50_000
CANDIDATES = "candidates"


def run(work: Work, record: ArtifactRecord) -> None:
    by_word = np.ascontiguousarray(read_counts(work).T)
    photos, search = by_word.shape[1], work.settings.graph_search
    if photos > MOST_PHOTOS:
        raise RetagError(f"a graph holds {MOST_PHOTOS:,} photos at most; use --preset best")
    k = max(min(work.settings.neighbours, photos - 1), 1)
    words = np.arange(len(by_word))[None]
    if "subvocab" in record.inputs:
        with work.open(Subvocab) as subvocab:
            words = subvocab.words()
    exact = search == "exact" or (search == "auto" and photos <= EXACT_UP_TO)
    build = partial(_build, k, None if exact else _candidates(work, record, by_word.T, k))
    chunks = run_chunks(work, record, build, len(words), lambda tag: by_word[words[tag]], "graph")
    graphs = map(chunks.load, range(len(words)))
    write_graphs(work.target(record), (len(words), photos, k), exact, graphs)


def _candidates(work: Work, record: ArtifactRecord, counts: np.ndarray, k: int) -> Path:
    from retag.methods.paper.graphs.approximate import shared_candidates

    log.info(
        "build-graphs: approximate graphs for %s photos; --graph-search exact makes exact ones",
        f"{len(counts):,}",
    )
    chunks = work.chunks(record)
    if CANDIDATES not in chunks:
        chunks.save(CANDIDATES, {CANDIDATES: shared_candidates(counts, k, work.jobs)})
    return chunks.path(CANDIDATES)


def _build(k: int, candidates: Path | None, by_word: np.ndarray) -> dict[str, np.ndarray]:
    counts = np.ascontiguousarray(by_word.T)
    if candidates:
        from retag.methods.paper.graphs.approximate import approximate_graph

        graph = approximate_graph(counts, k, load_chunk(candidates)[CANDIDATES])
    else:
        from retag.methods.paper.graphs.exact import exact_graph

        graph = exact_graph(counts, k)
    return graph._asdict() | {"coverage": coverage(counts)}
