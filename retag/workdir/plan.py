"""The stages as data: what each one reads, given the settings. Importing this loads none."""

from collections.abc import Callable
from dataclasses import dataclass

from retag.methods.catalog import METHODS
from retag.settings import USUAL_USES, WITHOUT_WINDOWS, Settings

Names = tuple[str, ...]


@dataclass(frozen=True)
class Stage:
    """One step of a run: its command, its code and its inputs."""

    command: str
    module: str
    """Has `run(work, record)`, which writes the artifact."""
    reads: Callable[[Settings], tuple[Names, Names]]
    """Gives the artifacts that the stage reads, and the settings that shape its result."""
    other_inputs: Names = ()
    """What it reads that is not an artifact: see `fingerprints.py`."""


def uses_words(settings: Settings) -> bool:
    """Return whether the method is given the counts of a codebook's visual words."""
    return not settings.features and (
        settings.backbone == "sift" or (settings.patches and not METHODS[settings.method].context)
    )


def pictures(settings: Settings) -> str:
    """Return the name of the artifact that holds the features which the method is given."""
    return "words" if uses_words(settings) else "features"


def keeps_windows(settings: Settings) -> bool:
    """Return whether the features of parts of each photo are stored, where there are any."""
    has_windows = not (settings.features or settings.boxes or settings.backbone in WITHOUT_WINDOWS)
    return settings.windows and has_windows


def has_looks(settings: Settings) -> bool:
    """Return False if another model's probabilities stand in for the features too."""
    return not settings.pred_probs or settings.features != settings.pred_probs


def min_uses(settings: Settings) -> int | None:
    """Return the uses that a tag needs, or None if the length of the owner's list decides.

    SIFT words tell too little of a picture to learn from one or two examples.
    """
    is_sift = settings.backbone == "sift" and not settings.features
    return settings.min_uses or (USUAL_USES if is_sift else None)


def rule(settings: Settings) -> str:
    """Return the rule that decides. It is "top" for a method that gives no probabilities."""
    return settings.rule if METHODS[settings.method].calibrated else "top"


def _collection(settings: Settings) -> tuple[Names, Names]:
    return (), ("classes",) * (settings.classes is not None) + ("boxes",) * settings.boxes


def _features(settings: Settings) -> tuple[Names, Names]:
    if settings.features:
        return (), ()
    if settings.backbone == "sift":
        return (), ("backbone",)
    names = ["backbone", "patches"] + ["precision"] * (settings.precision != Settings.precision)
    return (), (*names, *["windows"] * keeps_windows(settings))


def _labels(settings: Settings) -> tuple[Names, Names]:
    names = ["min_uses"] * (not settings.vocabulary) + ["starter"] * settings.starter
    names += ["geocode"] * settings.geocode
    return ("collection", "features"), tuple(names)


def _subvocab(settings: Settings) -> tuple[Names, Names]:
    weights = ("search",) if settings.search else ("search", "c1", "c2")
    names = ("selector", "subvocab_size", *(weights if settings.selector == "nttsvsv" else ()))
    return (pictures(settings), "labels"), names


def _graphs(settings: Settings) -> tuple[Names, Names]:
    per_tag = ("subvocab",) if METHODS[settings.method].graphs == "per tag" else ()
    return (pictures(settings), *per_tag), ("neighbours", "graph_search")


def _scores(settings: Settings) -> tuple[Names, Names]:
    method = METHODS[settings.method]
    inputs = ["features", "labels"]
    inputs += [pictures(settings)] * bool(method.features or method.graphs)
    inputs += ["graphs"] * bool(method.graphs) + ["tagsim"] * method.similarity
    names = ["method", "seed", *method.parameters]
    names += ["partition", "memory"] * method.divisible
    names += ["rounds", *["top", "keep_owner"] * (settings.rounds > 1)] * bool(method.graphs)
    return tuple(dict.fromkeys(inputs)), tuple(names)


def _decisions(settings: Settings) -> tuple[Names, Names]:
    threshold = "top" if rule(settings) == "top" else "confidence"
    return ("collection", "labels", "scores"), ("rule", threshold, "keep_owner")


STAGES = {
    "collection": Stage(
        "extract", "scan", _collection, ("photos", "sidecars", "tags", "catalog", "reader")
    ),
    "features": Stage("extract", "extract", _features, ("pixels", "features", "model", "digests")),
    "labels": Stage(
        "extract", "labels", _labels, ("vocabulary", "allow", "deny", "verdicts", "tidying")
    ),
    "words": Stage("codebook", "codebook", lambda _: (("features",), ("words", "seed"))),
    "subvocab": Stage("subvocab", "subvocab", _subvocab),
    "graphs": Stage("build-graphs", "graphs", _graphs),
    "tagsim": Stage("tagsim", "tagsim", lambda _: (("labels",), ()), ("tag_counts",)),
    "scores": Stage(
        "solve", "solve", _scores, ("version", "names", "knowledge", "scorer", "pred_probs")
    ),
    "decisions": Stage("decide", "decide", _decisions, ("verdicts", "rulings", "tidying")),
}
"""By the name of the artifact, in the order in which they run."""


def needed(settings: Settings, target: str = "decisions") -> list[str]:
    """Return `target` and every artifact that it depends on, in the order of making."""
    wanted = {target}
    for name in reversed(STAGES):
        if name in wanted:
            wanted.update(STAGES[name].reads(settings)[0])
    return [name for name in STAGES if name in wanted]


def unused_settings(settings: Settings) -> set[str]:
    """Return the names of the settings on which no needed stage depends."""
    stages = [STAGES[name] for name in needed(settings)]
    read = {name for stage in stages for name in stage.reads(settings)[1] + stage.other_inputs}
    return (
        set(vars(settings))
        - read
        - {"preset", "windows", "source", "sample", "precision", "catalog", "starter", "tags_from"}
        - {"boxes"}
    )
