"""How well `retag suspects` ranks label errors, beside cleanlab on the same features.

COLLECTIONS are folders with `photos/`, `truth.csv` and the owners' tables `slips.csv`,
`backlog.csv` and `sparse.csv`. FEATURES holds NAME.npz for each. cleanlab's settings are chosen
for each collection with the ground truth, which favours it. retag has none to choose.
"""

import csv
import json
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks import cleanlab_peer
from benchmarks.cleanlab_peer import Collection
from retag import api

OWNERS = ("truth", "slips", "backlog", "sparse")


def load(folder: Path, features: Path, owner: str) -> Collection:
    def pairs(table: str) -> list[tuple[str, str]]:
        with (folder / f"{table}.csv").open(encoding="utf-8-sig", newline="") as lines:
            return [(row["photo"], row["tag"]) for row in csv.DictReader(lines)]

    stored = np.load(features)
    photos, tags = stored["photos"].tolist(), sorted({t for _, t in pairs("truth") + pairs(owner)})
    truth, given = np.zeros((2, len(photos), len(tags)), bool)
    for marks, table in ((truth, "truth"), (given, owner)):
        for photo, tag in pairs(table):
            marks[photos.index(photo), tags.index(tag)] = True
    return Collection(photos, tags, stored["features"].astype(np.float32), given, truth)


def precisions(data: Collection, by_label: np.ndarray, by_photo: np.ndarray) -> tuple[float, float]:
    """Average precision at finding each wrong or missing label, and each photo that has one."""
    errors = data.given != data.truth
    return (
        average_precision_score(errors.ravel(), by_label.ravel()),
        average_precision_score(errors.any(1), by_photo),
    )


def run_retag(
    data: Collection, folder: Path, features: Path, scorers: Path | None
) -> dict[str, float]:
    """The list down to a probability of 0.01. An error that it leaves out ranks last."""
    start, by_label = time.process_time(), np.zeros(data.given.shape)
    with TemporaryDirectory() as work:
        options = {"tags": folder / "slips.csv", "features": features, "classes": True}
        options["scorer"] = scorers and scorers / f"{folder.name}.json"
        api.run(folder / "photos", work, jobs=1, **options)
        suspects = api.suspects(work, duplicates=False, min_probability=0.01)
    seconds = time.process_time() - start
    by_photo = np.zeros(len(by_label))
    for suspect in suspects:
        row, doubts = data.photos.index(suspect.photo), dict(suspect.rivals)
        by_photo[row] = max(by_photo[row], suspect.probability)
        doubts |= {suspect.given: suspect.probability} if suspect.given else {}
        for tag, probability in doubts.items():
            by_label[row, data.tags.index(tag)] = probability
    labels, photos = precisions(data, by_label, by_photo)
    return {"labels": labels, "photos": photos, "s": seconds, "errors": suspects.expected_errors}


def best_ranking(data: Collection, fits: list[cleanlab_peer.Fit]) -> dict[str, float]:
    """cleanlab's best for each measure apart. The time is that of one setting."""
    tried = [
        (*precisions(data, *doubts), fit.seconds + seconds)
        for fit in fits
        for *doubts, seconds in cleanlab_peer.rankings(data, fit)
    ]
    labels, _, seconds = max(tried)
    return {"labels": labels, "photos": max(own[1] for own in tried), "s": seconds}


def repairs(data: Collection, fits: list[cleanlab_peer.Fit]) -> Iterator[tuple[str, list[int]]]:
    """For each setting: the errors before and after, the wrong tags, and the removals and hits."""
    wrong = data.given & ~data.truth
    for fit in fits:
        for name, repaired in cleanlab_peer.repaired(data, fit):
            removed = data.given & ~repaired
            counted = (data.given != data.truth, repaired != data.truth, wrong, removed)
            yield f"{fit.name}, {name}", [int(m.sum()) for m in (*counted, removed & wrong)]


def peer_results(folder: Path, features: Path, owner: str, cache: Path | None) -> dict:
    path = cache / f"{folder.name}-{owner}.json" if cache else None
    if path and path.exists():
        return json.loads(path.read_text())
    data = load(folder, features, owner)
    fits = cleanlab_peer.fit_all(data)
    results = {"true": int(data.truth.sum()), "repairs": dict(repairs(data, fits))}
    results |= {"ranking": best_ranking(data, fits)} if owner == "slips" else {}
    if path:
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(results))
    return results


def print_repairs(results: dict[str, dict[str, dict]]) -> None:
    """Every change of cleanlab's is applied, with the one setting that is best for `slips`."""

    def left(owners: dict[str, dict], owner: str, setting: str) -> float:
        before, after, *_ = owners[owner]["repairs"][setting]
        return after / before if before else 100 * after / owners[owner]["true"]

    print("cleanlab's errors afterwards as a share of those before; for truth, changes in 100 tags")
    rows, counts = [], []
    for name, owners in results.items():
        setting = min(owners["slips"]["repairs"], key=lambda own: left(owners, "slips", own))
        rows.append([left(owners, owner, setting) for owner in OWNERS])
        counts.append(owners["slips"]["repairs"][setting][2:])
        print(
            f"{name:10}",
            *(f"{o} {x:5.2f} " for o, x in zip(OWNERS, rows[-1], strict=True)),
            setting,
        )
    print(
        f"{'mean':10}", *(f"{o} {x:5.2f} " for o, x in zip(OWNERS, np.mean(rows, 0), strict=True))
    )
    wrong, removed, hits = np.transpose(counts)
    print(
        f"worst {np.max(np.array(rows)[:, 1:]):.2f}; under slips, wrong tags found "
        f"{np.mean(hits / wrong):.2f} and removals right {hits.sum() / removed.sum():.2f}"
    )


@click.command(help=__doc__)
@click.argument("features", type=Path)
@click.argument("collections", type=Path, nargs=-1, required=True)
@click.option("--cache", type=Path, help="Keep cleanlab's results in this folder.")
@click.option("--repair", is_flag=True, help="Instead, apply cleanlab's changes for each owner.")
@click.option("--held-out", type=Path, help="Score each collection by NAME.json of this folder.")
def main(
    features: Path, collections: list[Path], cache: Path | None, repair: bool, held_out: Path | None
) -> None:
    files = {folder: features / f"{folder.name}.npz" for folder in collections}
    if repair:
        return print_repairs(
            {f.name: {o: peer_results(f, files[f], o, cache) for o in OWNERS} for f in files}
        )
    print(f"{'':10}{'AP of labels':>18}{'AP of photos':>18}{'seconds':>18}{'errors':>18}")
    print(f"{'':10}" + f"{'retag':>9}{'cleanlab':>9}" * 3 + f"{'estimate':>9}{'true':>9}")
    for folder, file in files.items():
        data, peer = load(folder, file, "slips"), peer_results(folder, file, "slips", cache)
        ours, theirs = run_retag(data, folder, file, held_out), peer["ranking"]
        cells = (f"{ours[k]:9.3f}{theirs[k]:9.3f}" for k in ("labels", "photos"))
        wrong, missing = (data.given & ~data.truth).sum(1), (data.truth & ~data.given).sum(1)
        errors = np.maximum(wrong, missing).sum()
        print(f"{folder.name:10}{''.join(cells)}{ours['s']:9.1f}{theirs['s']:9.1f}", end="")
        print(f"{ours['errors']:9.0f}{errors:9}", flush=True)
    return None


if __name__ == "__main__":
    main()
