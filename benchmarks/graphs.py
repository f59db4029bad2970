"""`build-graphs` beside three libraries' exact searches, and the solve beside the graphs."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import faiss
import h5py
import numpy as np
from sklearn.neighbors import NearestNeighbors

from benchmarks.synthetic import collection
from benchmarks.timing import retag, seconds

K = 20
QUERIES = 1000


def peers(counts: np.ndarray) -> dict[str, Callable[[], object]]:
    """Each finds the nearest of the first QUERIES photos, on all cores."""
    floats = counts.astype(np.float32)
    index = faiss.IndexFlat(counts.shape[1], faiss.METRIC_BrayCurtis)
    index.add(floats)
    brute = NearestNeighbors(n_neighbors=K + 1, metric="braycurtis", algorithm="brute", n_jobs=-1)
    return {
        "faiss, Bray-Curtis": lambda: index.search(floats[:QUERIES], K + 1),
        "scikit-learn, Bray-Curtis": lambda: brute.fit(floats).kneighbors(floats[:QUERIES]),
        "cv2.batchDistance, plain L1": lambda: cv2.batchDistance(
            counts[:QUERIES], counts, cv2.CV_32S, normType=cv2.NORM_L1, K=K + 1
        ),
    }


@click.command(help=__doc__)
@click.option("--photos", default=25_000, show_default=True)
@click.option("--tags", default=205, show_default=True)
def main(photos: int, tags: int) -> None:
    with TemporaryDirectory() as scratch:
        small, work = Path(scratch, "small"), Path(scratch, "work")
        retag("run", *collection(small, 500, 2), "--preset", "paper", "--work", small / "work")
        source = collection(Path(scratch, "source"), photos, tags)
        retag("extract", *source, "--preset", "paper", "--work", work)
        retag("subvocab", "--work", work)
        retag("tagsim", "--work", work)
        graphs, solve = retag("build-graphs", "--work", work), retag("solve", "--work", work)
        with h5py.File(work / "features.h5") as features, h5py.File(work / "subvocab.h5") as picks:
            every_count, words = features["counts"][:], picks["words"][:]

    filled = (every_count > 0).mean(0)[words].mean()
    print(f"{photos:,} photos, {tags} tags, {filled:.0%} non-zero, {os.cpu_count()} cores")
    ours = graphs.seconds / tags
    print(f"{'retag build-graphs':30}{ours:8.3f} s a tag   {graphs.gib:.2f} GiB")
    counts = np.ascontiguousarray(every_count[:, words[tags // 2]], np.uint8)
    for name, search in peers(counts).items():
        theirs = min(seconds(search) for _ in range(2)) * photos / min(QUERIES, photos)
        print(f"{name:30}{theirs:8.3f} s a tag   {theirs / ours:.1f} times as long")
    share = solve.seconds / graphs.seconds
    print(f"{'retag solve':30}{solve.seconds:8.3f} s in all  {share:.2f} of the graphs' time")


if __name__ == "__main__":
    main()
