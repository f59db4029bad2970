"""Fit the weights that find outliers, and measure them beside cleanlab's Datalab.

WORKS are finished work folders of labelled collections, read with the default model. Each one
with one class a photo gets 2% of photos from the others, under classes drawn at random: from
many collections or from one, and with or without a tenth of wrong classes. Each collection is
then judged by weights that were fitted without it.

The weights in use are from samples of these public collections: birds,
caltech101, cifar10n, flowers, garments, handsigns, houses, labelme, neu_steel, pets, potato,
rsscn7, sports, tiles, trashnet and weather.
"""

from itertools import product
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from retag import api
from retag.methods.suspects import outliers
from retag.system.vectors import unit_rows
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels

MOST_PHOTOS, PLANTED, WRONG, TRIALS = 1000, 0.02, 0.1, 4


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
    kept = np.bincount(classes)[classes] >= outliers.FEWEST_IN_CLASS
    return vectors[kept], classes[kept], is_planted[kept]


def datalab_outliers(vectors: np.ndarray, classes: np.ndarray) -> np.ndarray:
    from cleanlab import Datalab

    lab = Datalab({"label": classes.tolist()}, label_name="label", verbosity=0)
    lab.find_issues(features=vectors, issue_types={"outlier": {}})
    return lab.get_issues("outlier")["is_outlier_issue"].to_numpy()


def retag_outliers(
    vectors: np.ndarray, classes: np.ndarray, model: LogisticRegression
) -> np.ndarray:
    """Return the photos that `check_labels` lists as likely outliers, with the model's weights."""
    with patch.multiple(outliers, WEIGHTS=model.coef_[0], BIAS=model.intercept_[0]):
        found = api.check_labels(classes, embeddings=vectors, min_probability=0.5, duplicates=False)
    return np.isin(range(len(classes)), [s.photo for s in found if s.kind == "outlier"])


def fit(trials: list[tuple]) -> LogisticRegression:
    """Takes each trial's collection, its measurements, and which photos were planted."""
    _, measured, is_planted = zip(*trials, strict=True)
    model = LogisticRegression(solver="newton-cholesky")
    return model.fit(np.concatenate(measured), np.concatenate(is_planted))


@click.command(help=__doc__)
@click.argument("works", type=Path, nargs=-1, required=True)
def main(works: list[Path]) -> None:
    collections, trials = {work.name: load(work) for work in works}, []
    hosts = [name for name, (_, given) in collections.items() if given.sum(1).max() == 1]
    for name, trial in product(hosts, range(TRIALS)):
        vectors, classes, is_planted = plant(collections, name, trial)
        trials.append((name, outliers.measure(vectors, classes), is_planted))
    model, counts = fit(trials), {name: np.zeros(6, int) for name in hosts}
    print("WEIGHTS, BIAS =", model.coef_[0].round(2), model.intercept_.round(2))
    for name, trial in product(hosts, range(TRIALS)):
        vectors, classes, is_planted = plant(collections, name, trial)
        model = fit([other for other in trials if other[0] != name])
        ours, theirs = retag_outliers(vectors, classes, model), datalab_outliers(vectors, classes)
        marks = np.ones_like(ours), ours, theirs
        counts[name] += [flags[rows].sum() for flags in marks for rows in (is_planted, ~is_planted)]
    print("Planted and other photos: in all, flagged by retag, and flagged by Datalab")
    for name, row in (counts | {"all": sum(counts.values())}).items():
        print(f"{name:12}", *(f"{count:6}" for count in row))


if __name__ == "__main__":
    main()
