"""Fit the weights that find outliers, and measure them beside cleanlab's Datalab.

WORKS are finished work folders of labelled collections, read with the default model. Each one
with one class a photo gets 2% of photos from the others, under classes drawn at random: from
many collections or from one, and with or without a tenth of wrong classes. Each collection is
then judged by weights that were fitted without it. docs/suspects.md names the collections.
"""

from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from retag.methods.suspects.outliers import FEWEST_IN_CLASS, measure
from retag.system.vectors import unit_rows
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels

MOST_PHOTOS, PLANTED, WRONG = 1000, 0.02, 0.1


def load(work: Path) -> tuple[np.ndarray, np.ndarray]:
    with Features(work / "features.h5") as features, Labels(work / "labels.h5") as labels:
        return unit_rows(features.rows()[:]), labels.given().toarray()


def plant(collections: dict, name: str, trial: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the vectors, their classes, and which of them were planted."""
    random, (vectors, given) = np.random.default_rng([trial, *name.encode()]), collections[name]
    rows = random.permutation(np.flatnonzero(given.any(1)))[:MOST_PHOTOS]
    count, others = max(round(PLANTED * len(rows)), 4), sorted(collections.keys() - {name})
    origins = random.choice(others, count) if trial < 2 else [random.choice(others)] * count
    vectors = np.r_[vectors[rows], [random.choice(collections[other][0]) for other in origins]]
    is_planted = np.arange(len(vectors)) >= len(rows)
    classes = np.r_[given[rows].argmax(1), np.zeros(count, int)]
    is_drawn = is_planted | (random.random(len(classes)) < WRONG * (trial % 2))
    classes[is_drawn] = random.choice(np.unique(classes), is_drawn.sum())
    kept = np.bincount(classes)[classes] >= FEWEST_IN_CLASS
    return vectors[kept], classes[kept], is_planted[kept]


def datalab_outliers(vectors: np.ndarray, classes: np.ndarray) -> np.ndarray:
    from cleanlab import Datalab

    lab = Datalab({"label": classes.tolist()}, label_name="label", verbosity=0)
    lab.find_issues(features=vectors, issue_types={"outlier": {}})
    return lab.get_issues("outlier")["is_outlier_issue"].to_numpy()


def fit(measured: np.ndarray, is_planted: np.ndarray) -> LogisticRegression:
    return LogisticRegression(solver="newton-cholesky").fit(measured, is_planted)


@click.command(help=__doc__)
@click.argument("works", type=Path, nargs=-1, required=True)
def main(works: list[Path]) -> None:
    collections, trials = {work.name: load(work) for work in works}, []
    hosts = [name for name, (_, given) in collections.items() if given.sum(1).max() == 1]
    for name in hosts:
        for trial in range(4):
            vectors, classes, is_planted = plant(collections, name, trial)
            peer = datalab_outliers(vectors, classes)
            trials.append(([name] * len(classes), is_planted, peer, measure(vectors, classes)))
    host, is_planted, peer, measured = map(np.concatenate, zip(*trials, strict=True))
    found = np.zeros_like(is_planted)
    for name in hosts:
        model = fit(measured[host != name], is_planted[host != name])
        found[host == name] = model.predict(measured[host == name])
    print(f"{'':12}{'photos':>8}{'planted':>8}{'retag: found, false':>22}{'Datalab':>16}")
    for name in [*hosts, "all"]:
        rows = (host == name) | (name == "all")
        print(f"{name:12}{rows.sum():8}{is_planted[rows].sum():8}", end=" " * 6)
        for flags in (found, peer):
            print(
                f"{flags[rows & is_planted].mean():8.2f}{flags[rows & ~is_planted].sum():8}", end=""
            )
        print()
    model = fit(measured, is_planted)
    print("WEIGHTS, BIAS =", model.coef_[0].round(2), model.intercept_.round(2))


if __name__ == "__main__":
    main()
