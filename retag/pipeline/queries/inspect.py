"""Facts about an artifact, a tag or a photo, as plain dictionaries."""

from typing import Any

import numpy as np

from retag.errors import RetagError
from retag.pipeline import runner
from retag.pipeline.queries.descriptions import describe_tags
from retag.pipeline.queries.rank import column_of
from retag.system.blocks import blocks
from retag.system.vectors import unit_rows
from retag.workdir.artifacts.artifact import Artifact
from retag.workdir.artifacts.columns import Cells
from retag.workdir.artifacts.decisions import Decisions
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.paper import Graphs, Subvocab, TagSimilarity
from retag.workdir.artifacts.scores import Scores
from retag.workdir.pictures import open_pictures
from retag.workdir.plan import STAGES, needed
from retag.workdir.work import Work

Details = dict[str, Any]
SHOWN = 8
MOST_COMPARED = 5000
"""Of a commoner tag's photos, an even sample of this size is compared."""


def inspect_artifact(work: Work, name: str) -> Details:
    """Return the record and shapes of an artifact, given its name or that of its command."""
    by_command = {stage.command: made for made, stage in STAGES.items()} | {"extract": "features"}
    name = by_command.get(name, name.removesuffix(".h5"))
    if name not in STAGES:
        raise RetagError(f"there is no artifact {name}; they are {', '.join(STAGES)}")
    with work.open({kind.name: kind for kind in Artifact.__subclasses__()}[name]) as made:
        record, arrays, notes = made.record, made.outline(), made.notes()
    inputs = record.inputs | record.other_inputs
    return {
        "artifact": name,
        "settings": record.settings,
        "inputs": inputs,
        "arrays": arrays,
    } | notes


def inspect_tag(work: Work, tag: str) -> Details:
    """Return a tag's counts, its kind, its related tags, and its visual words if it has any."""
    with work.open(Labels) as labels:
        tags, given = labels.tags(), labels.given_cells()
    column = column_of(tags, tag)
    details: Details = {"tag": tags[column], "uses": int(given.column_counts()[column])}
    if _has(work, "decisions"):
        with work.open(Decisions) as decisions:
            if np.isfinite(auc := decisions.aucs()[column]):
                details |= {"auc": float(auc), "visible": bool(decisions.visible()[column])}
            details["added"] = int(decisions.counts("add")[column])
            details["removed"] = int(decisions.counts("remove")[column])
        if (about := describe_tags(work)[column]).reason:
            details |= {
                "kind": about.kind,
                "reason": about.reason,
                "means the same as": list(about.same),
            }
    details["related tags"] = related_tags(tags, given, column, SHOWN)
    if _has(work, "tagsim"):
        with work.open(TagSimilarity) as tagsim:
            details["similarity"] = _highest(tags, tagsim.similarity()[column])
    if _has(work, "subvocab"):
        with work.open(Subvocab) as subvocab:
            details["words"] = subvocab.words()[column].tolist()
    return details


def inspect_photo(work: Work, photo: str, tag: str | None = None) -> Details:
    """Return a photo's tags, best scores and neighbours; with `tag`, the evidence for that."""
    runner.require_consistent(work, "scores")
    with work.open(Features) as features:
        photos, pictures, picture_of = features.photos(), features.pictures(), features.picture_of()
    if photo not in photos:
        raise RetagError(f"there is no photo {photo}; their names are like {photos[0]}")
    row = photos.index(photo)
    with work.open(Labels) as labels, work.open(Scores) as made:
        tags, given, scores = labels.tags(), labels.given_cells(), made.by_photo()[row]
    picture = picture_of[row]

    def named(pairs: Any) -> dict[str, float]:
        return {photos[pictures[row]]: float(value) for row, value in pairs if value > 0}

    details: Details = {
        "photo": photo,
        "given": [tags[c] for c in given.columns[given.rows == picture]],
    }
    if tag is None:
        details["scores"] = _highest(tags, scores)
        return details | {"most alike": named(_alike(work, picture, None))}
    column = column_of(tags, tag)
    details |= {"tag": tags[column], "score": float(scores[column])}
    carriers = given.rows[given.columns == column]
    details["most alike with the tag"] = named(_alike(work, picture, carriers))
    details["its related tags"] = related_tags(tags, given, column, SHOWN, picture)
    if _has(work, "graphs"):
        with work.open(Graphs) as graphs:
            details["neighbours in the graph"] = named(graphs.edges(column, picture))
    return details


def related_tags(
    tags: list[str], given: Cells, tag: int, count: int, picture: int | None = None
) -> dict[str, float]:
    """Return other tags, or those of a picture, with the share of their photos that have `tag`."""
    has_tag = np.isin(given.rows, given.rows[given.columns == tag])
    uses, both = given.column_counts(), np.bincount(given.columns[has_tag], minlength=len(tags))
    among = has_tag if picture is None else given.rows == picture
    others = {other for other in given.columns[among].tolist() if both[other] and other != tag}
    # A share of one photo in one says little: rank as if there were a few more without it.
    order = sorted(others, key=lambda other: (-both[other] / (uses[other] + 5), other))
    return {tags[other]: float(both[other] / uses[other]) for other in order[:count]}


def _alike(work: Work, picture: int, among: np.ndarray | None) -> list[tuple[int, float]]:
    """Return the other pictures that are most like one, and their cosines."""
    with open_pictures(work) as features:
        query = unit_rows(features[picture : picture + 1])[0]
        rows = (
            np.arange(len(features)) if among is None else among[:: len(among) // MOST_COMPARED + 1]
        )
        parts = blocks(len(rows), 4096) if among is None else [rows]
        cosines = np.concatenate([unit_rows(features[part]) @ query for part in parts])
    best = [at for at in np.argsort(-cosines, kind="stable")[: SHOWN + 1] if rows[at] != picture]
    return [(rows[at], cosines[at]) for at in best[:SHOWN]]


def _has(work: Work, name: str) -> bool:
    """Return whether the artifact is in use, and agrees with those that it was made from."""
    return name in needed(work.settings) and runner.is_consistent(work, name)


def _highest(names: list[str], values: np.ndarray) -> dict[str, float]:
    best = np.argsort(-values, kind="stable")[:SHOWN]
    return {names[at]: float(values[at]) for at in best if values[at] > 0}
