"""Facts about an artifact, a tag or a photo, as plain dictionaries."""

from typing import Any

import numpy as np

from retag.errors import RetagError
from retag.pipeline import runner
from retag.results.descriptions import describe_tags
from retag.results.explain import Explainer
from retag.results.rank import column_of, find_photo
from retag.store.collection import Collection
from retag.store.decisions import Decisions
from retag.store.features import Features
from retag.store.labels import Labels
from retag.store.paper import Graphs, Subvocab, TagSimilarity, Words
from retag.store.scores import Scores
from retag.work import Work
from retag.work.plan import STAGES, needed

Facts = dict[str, Any]
SHOWN = 8
KINDS = (Collection, Features, Labels, Words, Subvocab, Graphs, TagSimilarity, Scores, Decisions)


def inspect_artifact(work: Work, name: str) -> Facts:
    """An artifact, by its own name or by that of the command which makes it."""
    by_command = {stage.command: made for made, stage in STAGES.items()} | {"extract": "features"}
    name = by_command.get(name, name.removesuffix(".h5"))
    if name not in STAGES:
        raise RetagError(f"there is no artifact {name}; they are {', '.join(STAGES)}")
    with work.open({kind.name: kind for kind in KINDS}[name]) as made:
        record, arrays, notes = made.record, made.outline(), made.notes()
    inputs = record.inputs | record.other_inputs
    return {
        "artifact": name,
        "settings": record.settings,
        "inputs": inputs,
        "arrays": arrays,
    } | notes


def inspect_tag(work: Work, tag: str) -> Facts:
    explainer = Explainer(work)
    column = column_of(explainer.tags, tag)
    facts: Facts = {"tag": explainer.tags[column], "uses": len(explainer.carriers(column))}
    if _has(work, "decisions"):
        with work.open(Decisions) as decisions:
            if np.isfinite(auc := decisions.aucs()[column]):
                facts |= {"auc": float(auc), "visible": bool(decisions.visible()[column])}
            facts["added"] = int(decisions.counts("add")[column])
            facts["removed"] = int(decisions.counts("remove")[column])
        if (own := describe_tags(work)[column]).reason:
            facts |= {"kind": own.kind, "reason": own.reason, "means the same as": list(own.same)}
    facts["related tags"] = dict(explainer.related(column, SHOWN))
    if _has(work, "tagsim"):
        with work.open(TagSimilarity) as tagsim:
            facts["similarity"] = _highest(explainer.tags, tagsim.similarity()[column])
    if _has(work, "subvocab"):
        with work.open(Subvocab) as subvocab:
            facts["words"] = subvocab.words()[column].tolist()
    return facts


def inspect_photo(work: Work, photo: str, tag: str | None = None) -> Facts:
    """A photo's tags, best scores and neighbours; with `tag`, the evidence for that tag."""
    runner.require_consistent(work, "scores")
    with work.open(Features) as features:
        photos, pictures, picture_of = features.photos(), features.pictures(), features.picture_of()
    row = find_photo(photos, photo)
    explainer, picture = Explainer(work), picture_of[row]
    own = explainer.columns[explainer.rows == picture]
    with work.open(Scores) as made:
        scores = made.by_photo()[row]

    def named(pairs: Any) -> dict[str, float]:
        return {photos[pictures[row]]: float(value) for row, value in pairs if value > 0}

    facts: Facts = {"photo": photo, "given": [explainer.tags[column] for column in own]}
    if tag is None:
        facts["scores"] = _highest(explainer.tags, scores)
        return facts | {"most alike": named(explainer.alike(picture, None, SHOWN))}
    column = column_of(explainer.tags, tag)
    facts |= {"tag": explainer.tags[column], "score": float(scores[column])}
    facts["most alike with the tag"] = named(explainer.alike(picture, column, SHOWN))
    facts["its related tags"] = dict(explainer.related(column, SHOWN, picture))
    if _has(work, "graphs"):
        with work.open(Graphs) as graphs:
            facts["neighbours in the graph"] = named(graphs.edges(column, picture))
    return facts


def _has(work: Work, name: str) -> bool:
    """Whether the artifact is in use, and agrees with those that it was made from."""
    return name in needed(work.settings) and runner.is_consistent(work, name)


def _highest(names: list[str], values: np.ndarray) -> dict[str, float]:
    best = np.argsort(-values, kind="stable")[:SHOWN]
    return {names[at]: float(values[at]) for at in best if values[at] > 0}
