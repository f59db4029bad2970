"""From features to tags.csv with the default method, beside cleanlab on logistic regression."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from cleanlab.multilabel_classification.filter import find_multilabel_issues_per_class
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits

from benchmarks.synthetic import collection
from benchmarks.timing import retag, seconds
from retag.pipeline.stages.problem import open_problem
from retag.system.vectors import recentre
from retag.workdir.work import Work

TIMED_TAGS = 10


def cleanlab(features: np.ndarray, given: np.ndarray) -> None:
    model = LogisticRegression(max_iter=1000)
    chances = [cross_val_predict(model, features, y, cv=5, method="predict_proba") for y in given.T]
    labels = [np.flatnonzero(row).tolist() for row in given]
    find_multilabel_issues_per_class(labels, np.column_stack([p[:, 1] for p in chances]))


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("source", nargs=-1, metavar="[SOURCE --features FILE ...]")
def main(source: tuple[str, ...]) -> None:
    with TemporaryDirectory() as scratch:
        work = Path(scratch, "work")
        arguments = source or collection(Path(scratch, "source"), 20_000, 200, 768)
        retag("run", *arguments, "--work", Path(scratch, "first"))  # reads the tags' names
        ours = retag("run", *arguments, "--work", work)
        with open_problem(Work.reading(work)) as problem:
            features, given = problem.features[:].astype(np.float32), problem.given.toarray()
    photos, tags = given.shape
    print(f"{photos:,} photos, {tags} tags")
    print(f"{'retag run':12}{ours.seconds:7.1f} s   {ours.gib:.2f} GiB")
    timed = given[:, np.linspace(0, tags - 1, TIMED_TAGS, dtype=int)]
    recentre(features, features.mean(0))  # on features as given, it takes ten times as long
    # Fits this small can be much faster on one BLAS thread than on all, which is the default.
    for name, threads in (("cleanlab", None), ("on 1 thread", 1)):
        with threadpool_limits(threads):
            theirs = seconds(lambda: cleanlab(features, timed)) * tags / TIMED_TAGS
        print(f"{name:12}{theirs:7.1f} s   {theirs / ours.seconds:.1f} times as long")


if __name__ == "__main__":
    main()
