"""Facts about an artifact, a tag or a photo, as plain dictionaries."""

from typing import Any

import numpy as np

from retag.errors import RetagError
from retag.pipeline import runner
from retag.pipeline.queries.descriptions import describe_tags
from retag.pipeline.queries.explain import Explainer
from retag.pipeline.queries.rank import column_of, find_photo
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.decisions import Decisions
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.paper import Graphs, Subvocab, TagSimilarity, Words
from retag.workdir.artifacts.scores import Scores
from retag.workdir.plan import STAGES, needed
from retag.workdir.work import Work

Details = dict[str, Any]
SHOWN = 8
ARTIFACTS = (
    Collection,
    Features,
    Labels,
    Words,
    Subvocab,
    Graphs,
    TagSimilarity,
    Scores,
    Decisions,
)


def inspect_artifact(work: Work, name: str) -> Details:
    """Return the record and shapes of an artifact, given its name or that of its command."""
    by_command = {stage.command: made for made, stage in STAGES.items()} | {"extract": "features"}
    name = by_command.get(name, name.removesuffix(".h5"))
    if name not in STAGES:
        raise RetagError(f"there is no artifact {name}; they are {', '.join(STAGES)}")
    with work.open({kind.name: kind for kind in ARTIFACTS}[name]) as made:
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
    explainer = Explainer(work)
    column = column_of(explainer.tags, tag)
    details: Details = {"tag": explainer.tags[column], "uses": len(explainer.carriers(column))}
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
    details["related tags"] = dict(explainer.related(column, SHOWN))
    if _has(work, "tagsim"):
        with work.open(TagSimilarity) as tagsim:
            details["similarity"] = _highest(explainer.tags, tagsim.similarity()[column])
    if _has(work, "subvocab"):
        with work.open(Subvocab) as subvocab:
            details["words"] = subvocab.words()[column].tolist()
    return details


def inspect_photo(work: Work, photo: str, tag: str | None = None) -> Details:
    """Return a photo's tags, best scores and neighbours; with `tag`, the evidence for that."""
    runner.require_consistent(work, "scores")
    with work.open(Features) as features:
        photos, pictures, picture_of = features.photos(), features.pictures(), features.picture_of()
    row = find_photo(photos, photo)
    explainer, picture = Explainer(work), picture_of[row]
    given = explainer.columns[explainer.rows == picture]
    with work.open(Scores) as made:
        scores = made.by_photo()[row]

    def named(pairs: Any) -> dict[str, float]:
        return {photos[pictures[row]]: float(value) for row, value in pairs if value > 0}

    details: Details = {"photo": photo, "given": [explainer.tags[column] for column in given]}
    if tag is None:
        details["scores"] = _highest(explainer.tags, scores)
        return details | {"most alike": named(explainer.alike(picture, None, SHOWN))}
    column = column_of(explainer.tags, tag)
    details |= {"tag": explainer.tags[column], "score": float(scores[column])}
    details["most alike with the tag"] = named(explainer.alike(picture, column, SHOWN))
    details["its related tags"] = dict(explainer.related(column, SHOWN, picture))
    if _has(work, "graphs"):
        with work.open(Graphs) as graphs:
            details["neighbours in the graph"] = named(graphs.edges(column, picture))
    return details


def _has(work: Work, name: str) -> bool:
    """Return whether the artifact is in use, and agrees with those that it was made from."""
    return name in needed(work.settings) and runner.is_consistent(work, name)


def _highest(names: list[str], values: np.ndarray) -> dict[str, float]:
    best = np.argsort(-values, kind="stable")[:SHOWN]
    return {names[at]: float(values[at]) for at in best if values[at] > 0}
