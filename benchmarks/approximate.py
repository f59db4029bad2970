"""Approximate graphs beside the exact kernel: time, and the share of true neighbours found.

On synthetic word counts, or on those of a WORK folder that has sub-vocabularies. A few tags are
timed, and scaled to all.
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.synthetic import collection
from benchmarks.timing import retag
from retag.methods.paper.graphs.approximate import approximate_graph, shared_candidates
from retag.methods.paper.graphs.exact import exact_graph
from retag.workdir.artifacts.paper import Subvocab
from retag.workdir.pictures import read_counts
from retag.workdir.work import Work

K = 20
TIMED_TAGS = 3


def measure(work: Work) -> None:
    with work.open(Subvocab) as file:
        counts, words = read_counts(work), file.words()
    cores, few = os.cpu_count() or 1, counts[:500, words[0]]
    exact_graph(few, K), approximate_graph(few, K, shared_candidates(few, K, 1))  # compile them
    start = time.perf_counter()
    candidates = shared_candidates(counts, K, cores)
    times, found = np.array([time.perf_counter() - start, 0]), []
    for tag_words in words[np.linspace(0, len(words) - 1, TIMED_TAGS, dtype=int)]:
        cut, clock = np.ascontiguousarray(counts[:, tag_words]), [time.perf_counter()]
        rough = approximate_graph(cut, K, candidates)
        clock.append(time.perf_counter())
        exact = exact_graph(cut, K)
        times += np.diff([*clock, time.perf_counter()]) * len(words) / TIMED_TAGS / cores
        found.append(np.mean(rough.weights >= exact.weights.min(1, keepdims=True)))  # ties count
    print(f"{len(counts):,} photos, {len(words)} tags, {cores} cores")
    print(f"approximate {times[0]:7.0f} s   recall {np.mean(found):.2f}")
    print(f"exact       {times[1]:7.0f} s   {times[1] / times[0]:.1f} times as long")


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--photos", default=250_000, show_default=True)
def main(work: Path | None, photos: int) -> None:
    with TemporaryDirectory() as scratch:
        if work is None:
            work, source = Path(scratch, "work"), collection(Path(scratch, "source"), photos, 205)
            retag("extract", *source, "--preset", "paper", "--work", work)
            retag("subvocab", "--work", work)
        measure(Work.reading(work))


if __name__ == "__main__":
    main()
