"""Facts about an artifact, a tag or a photo, as plain dictionaries."""

from typing import Any

import h5py
import numpy as np

from retag.errors import RetagError
from retag.files.store.artifact import record_of
from retag.files.store.columns import get_text
from retag.stages import runner
from retag.stages.explain import Explainer
from retag.stages.plan import STAGES, needed
from retag.stages.rank import find_tag, unknown_tag
from retag.stages.work import Work

Facts = dict[str, Any]
SHOWN = 8


def inspect_artifact(work: Work, name: str) -> Facts:
    """An artifact, by its own name or by that of the command which makes it."""
    by_command = {stage.command: made for made, stage in STAGES.items()} | {"extract": "features"}
    name = by_command.get(name, name.removesuffix(".h5"))
    if name not in STAGES:
        raise RetagError(f"there is no artifact {name}; they are {', '.join(STAGES)}")
    arrays: Facts = {}

    def note(path: str, item: object) -> None:
        if isinstance(item, h5py.Dataset):
            kind = "text" if item.dtype.kind == "O" else item.dtype.name
            arrays[path] = f"{' × '.join(map(str, item.shape)) or 'one'} {kind}"

    with work.open(name) as file:
        file.visititems(note)
        record = record_of(file)
        notes = {key: np.asarray(value).tolist() for key, value in file.attrs.items()}
        del notes["record"]
        if "objective" in file and len(objective := file["objective"][:]):
            notes["objective"] = {"first": objective[0].item(), "last": objective[-1].item()}
        if "group" in file:
            notes["tags in each group"] = np.bincount(file["group"][:]).tolist()
        if "skipped" in file:
            reasons = zip(get_text(file, "skipped"), get_text(file, "reasons"), strict=True)
            notes["skipped"] = dict(reasons)
    inputs = record.inputs | record.outside
    return {
        "artifact": name,
        "settings": record.settings,
        "inputs": inputs,
        "arrays": arrays,
    } | notes


def inspect_tag(work: Work, tag: str) -> Facts:
    explainer = Explainer(work)
    column = _column(explainer.tags, tag)
    facts: Facts = {"tag": explainer.tags[column], "uses": len(explainer.carriers(column))}
    if _has(work, "decisions"):
        with work.open("decisions") as file:
            if np.isfinite(skill := file["skill"][column]):
                facts |= {"skill": float(skill), "visible": bool(file["visible"][column])}
            for name, change in (("added", "add"), ("removed", "remove")):
                facts[name] = int(np.count_nonzero(file[change]["indices"][:] == column))
    facts["related tags"] = dict(explainer.related(column, SHOWN))
    if _has(work, "tagsim"):
        with work.open("tagsim") as file:
            facts["similarity"] = _highest(explainer.tags, file["similarity"][column])
    if _has(work, "subvocab"):
        with work.open("subvocab") as file:
            facts["words"] = file["words"][column].tolist()
    return facts


def inspect_photo(work: Work, photo: str, tag: str | None = None) -> Facts:
    """A photo's tags, best scores and neighbours; with `tag`, the evidence for that tag."""
    runner.require_consistent(work, "scores")
    with work.open("features") as file:
        photos = file["photos"][:]
        pictures, picture_of = file["pictures"][:], file["picture_of"][:]
    if not len(found := np.flatnonzero(photos == photo.encode(errors="replace"))):
        raise RetagError(f"there is no photo {photo}; their names are like {photos[0].decode()}")
    explainer, picture = Explainer(work), picture_of[found[0]]
    own = explainer.columns[explainer.rows == picture]
    with work.open("scores") as file:
        scores = file["scores"][found[0]]

    def named(pairs: Any) -> dict[str, float]:
        return {photos[pictures[row]].decode(): float(value) for row, value in pairs if value > 0}

    facts: Facts = {"photo": photo, "given": [explainer.tags[column] for column in own]}
    if tag is None:
        facts["scores"] = _highest(explainer.tags, scores)
        return facts | {"most alike": named(explainer.alike(picture, None, SHOWN))}
    column = _column(explainer.tags, tag)
    facts |= {"tag": explainer.tags[column], "score": float(scores[column])}
    facts["most alike with the tag"] = named(explainer.alike(picture, column, SHOWN))
    facts["its related tags"] = dict(explainer.related(column, SHOWN, picture))
    if _has(work, "graphs"):
        with work.open("graphs") as file:
            at = column % len(file["weights"]), picture
            edges = zip(file["neighbours"][at], file["weights"][at], strict=True)
            facts["neighbours in the graph"] = named(edges)
    return facts


def _has(work: Work, name: str) -> bool:
    """Whether the artifact is in use, and agrees with those that it was made from."""
    return name in needed(work.settings) and runner.is_consistent(work, name)


def _column(tags: list[str], tag: str) -> int:
    if (column := find_tag(tags, tag)) is None:
        raise unknown_tag(tags, tag)
    return column


def _highest(names: list[str], values: np.ndarray) -> dict[str, float]:
    best = np.argsort(-values, kind="stable")[:SHOWN]
    return {names[at]: float(values[at]) for at in best if values[at] > 0}
