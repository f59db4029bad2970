"""Every setting that shapes a result, with its one default, and the presets."""

import math
import os
from dataclasses import dataclass, field, fields
from typing import Any, get_args

from retag.errors import UsageError

SURE = 0.9
"""The probability from which an addition is exported by default, with no review."""
USUAL_USES = 5
"""How many photos must carry a tag before it is learned, unless the keyword list is short."""
DINOV2 = "facebook/dinov2-small"
WITHOUT_WINDOWS = ("sift", DINOV2)
"""The backbones that are known to give no features for parts of a photo."""

PRESETS: dict[str, dict[str, Any]] = {
    "best": {},
    "paper": {"backbone": "sift", "patches": True, "min_uses": 50, "method": "tcrt", "rule": "top"},
}


def _set(default: Any, meaning: str, **rules: Any) -> Any:
    """Return the field of a setting, with its default and its help text.

    Its rules are `least`, `above`, `below`, `choices`, and `path` for a file.
    """
    return field(default=default, metadata={"help": meaning, **rules})


def _path(meaning: str) -> Any:
    return _set(None, meaning, path=True)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a work folder remembers. The defaults are the `best` preset; paths are absolute."""

    preset: str = _set(
        "best",
        "best is for your photos, and paper is the published method. Resets the other settings.",
        choices=tuple(PRESETS),
    )
    seed: int = _set(0, "The seed of every random choice.", least=0, below=2**31)

    # The collection
    source: str | None = _path("The folder of photos.")
    tags: str | None = _path("Read the tags from a table, or a COCO, YOLO or VOC data set.")
    tags_from: str | None = _set(
        None,
        "Read each photo's tags from its folder's name, or from the text file beside it.",
        choices=("folders", "captions"),
    )
    classes: bool | None = _set(
        None, "Treat the tags as a data set's classes.  [default: by their format]"
    )
    boxes: bool = _set(False, "Judge each box of a COCO, YOLO or VOC data set.")
    catalog: str | None = _set(
        None, "Read the keywords from digiKam's, darktable's or Lightroom's catalogue.", path=True
    )
    features: str | None = _path("Use the embeddings in this .npz file, and read no pixels.")
    pred_probs: str | None = _path("Also weigh the probabilities of your model, in this .npz file.")
    sample: int | None = _set(None, "NUS-WIDE: draw this many photos with two concepts.", least=1)

    # The vocabulary
    vocabulary: str | None = _path("Learn only the tags in this list, however rare they are.")
    starter: bool = _set(False, "Also suggest some 300 common subjects, as for untagged photos.")
    geocode: bool = _set(False, "Also add Country|Region|Town from GPS positions.")
    allow: str | None = _path("Leave alone every tag that is not in this list.")
    deny: str | None = _path("Leave alone the tags in this list.")
    min_uses: int | None = _set(
        None,
        "Learn the tags that this many photos carry.  [default: 5, or fewer in a short list]",
        least=1,
    )

    # Features
    backbone: str = _set(
        "auto", "The image model: auto, siglip2, dinov2, sift, a Hugging Face name or a folder."
    )
    precision: str = _set("fast", "full runs the model in 32-bit floats.", choices=("fast", "full"))
    patches: bool = _set(False, "Make visual words of the backbone's patch tokens.")
    windows: bool = _set(True, "Also look at parts of each photo, to find small things.")
    words: int = _set(500, "Visual words in the codebook.", least=1, below=2**16)

    # Sub-vocabularies
    selector: str = _set("nttsvsv", "How a tag's words are picked.", choices=("nttsvsv", "dvw"))
    subvocab_size: int = _set(200, "Words for each tag: K.", least=1)
    c1: float = _set(2.0, "NTTSVSV: weight of words that occur together.", least=0)
    c2: float = _set(8.0, "NTTSVSV: weight of each photo's best word.", least=0)
    search: bool = _set(False, "NTTSVSV: pick c1 and c2 from the paper's grid.")

    # Graphs of photos and of tags
    neighbours: int = _set(20, "Neighbours of a photo in each graph: k.", least=1, below=1001)
    graph_search: str = _set(
        "auto", "auto is exact up to 50,000 photos.", choices=("auto", "exact", "approximate")
    )
    tag_counts: str | None = _path("Tag similarity from this table of counts.")
    partition: int = _set(1, "Solve the tags in this many groups.", least=1)
    memory: float | None = _set(None, "Split groups until each fits in this many GiB.", above=0)

    # Scores
    method: str = _set("learn", "How photos are scored.")
    scorer: str | None = _set(None, "learn: the networks that `make fit` wrote.", path=True)
    alpha: float = _set(0.5, "Propagation: weight of related tags.", least=0, below=1e9)
    beta: float = _set(32.0, "Propagation: weight of the owner's tags.", above=0, below=1e9)
    solver: str = _set("cg", "Propagation: the solver.", choices=("cg", "multiplicative"))
    rounds: int = _set(1, "Propagation: repeat on its own result.", least=1)
    votes: int = _set(100, "tagvote: alike photos that vote.", least=1)
    fidelity: float = _set(2.0, "trvsc: weight of the owner's tags.", above=0)
    factors: int = _set(64, "ptnmf: size of the latent space.", least=1)
    sparsity: float = _set(0.1, "ptnmf: weight of the penalty that drops features.", least=0)
    smoothness: float = _set(0.1, "ptnmf: weight of the photo graph.", least=0)
    relatedness: float = _set(0.1, "ptnmf: weight of the tag graph.", least=0)

    # Decisions
    rule: str = _set(
        "likely", "Suggest the likely tags, or each photo's best few.", choices=("likely", "top")
    )
    confidence: float = _set(
        0.6, "Suggest a change only if it is more likely than this.", above=0, below=1
    )
    top: int = _set(5, "With --rule top: how many tags each photo gets.", least=1)
    keep_owner: bool = _set(False, "Suggest no removals.")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = checked(setting.name, getattr(self, setting.name))
            object.__setattr__(self, setting.name, value)


SETTINGS = {setting.name: setting for setting in fields(Settings)}
PATHS = tuple(name for name, setting in SETTINGS.items() if setting.metadata.get("path"))


def flag(name: str) -> str:
    """Return the command-line option of a setting: `min_uses` gives `--min-uses`."""
    return "--" + name.replace("_", "-")


def checked(name: str, value: Any) -> Any:
    """Return `value` in the type of the named setting, or raise UsageError if it is not valid.

    NumPy's numbers and `pathlib` paths are converted.
    """
    setting = SETTINGS[name]
    kind: Any = (get_args(setting.type) or [setting.type])[0]
    if value is None and setting.default is None:
        return None
    if (plain := _as_plain(value, kind)) is None:
        kinds = {bool: "True or False", int: "a whole number", float: "a number", str: "text"}
        raise UsageError(f"{flag(name)} must be {kinds[kind]}, not {value!r}")
    if wanted := _broken_rule(plain, setting.metadata):
        raise UsageError(f"{flag(name)} must be {wanted}, not {value}")
    return plain


def _as_plain(value: Any, kind: type) -> Any:
    if getattr(value, "shape", None) == ():
        value = value.item()
    if kind is str:
        text = os.fspath(value) if isinstance(value, str | os.PathLike) else None
        return text if isinstance(text, str) and "\0" not in text else None
    if kind is bool:
        return bool(value) if isinstance(value, int) and value in (0, 1) else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if kind is int and isinstance(value, float):
        return int(value) if value.is_integer() else None
    return value


def _broken_rule(value: Any, rules: Any) -> str | None:
    if isinstance(value, float) and not math.isfinite(value):
        return "a finite number"
    if "choices" in rules and value not in rules["choices"]:
        return "one of " + ", ".join(rules["choices"])
    if "least" in rules and value < rules["least"]:
        return f"at least {rules['least']}"
    if "above" in rules and value <= rules["above"]:
        return f"above {rules['above']}"
    if "below" in rules and value >= rules["below"]:
        return f"below {rules['below']}"
    return None
