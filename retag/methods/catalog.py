"""The scoring methods, as data. Importing this loads none of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

Grid = dict[str, tuple[float, ...]]
PAPER_GRID = (2**-3, 2**-1, 2.0, 8.0, 32.0)


@dataclass(frozen=True)
class Method:
    score: str
    """`module:function` in this package, called as `function(problem, **parameters)`."""
    parameters: tuple[str, ...] = ()
    """The settings that the function takes, by name."""
    grid: Grid = field(default_factory=dict)
    """The values of those that `retag compare` searches."""
    features: bool = False
    """Reads the features themselves, be they word counts or embeddings."""
    graphs: Literal["per tag", "shared"] | None = None
    """Reads the graphs of (19), which need word counts."""
    similarity: bool = False
    """Reads the tag similarity."""
    context: bool = False
    """Reads what the tags mean, the occasions, and the keywords from outside the vocabulary. It
    takes a backbone's embeddings even where there are visual words too."""
    cell_bytes: int = 24
    """The memory that it holds for each picture and tag; 0 if it works in blocks."""
    version: int = 1
    """Raised by a release that changes the method's result, so that old scores are made again."""
    divisible: bool = False
    """Can be solved one group of tags at a time."""
    calibrated: bool = False
    """Its scores are probabilities."""
    predict: str | None = None
    """`module:function`, called as `function(model, problem)` to score new photos."""


_BOTH: Grid = {"alpha": PAPER_GRID, "beta": PAPER_GRID}
_VOTES: Grid = {"votes": (1000, 300, 100, 30, 10)}  # the first finds all
_COUPLED = ("alpha", "beta", "solver")

METHODS = {
    "learn": Method(
        "learning:learn",
        features=True,
        context=True,
        cell_bytes=0,
        version=5,
        calibrated=True,
        predict="learning:predict",
    ),
    "tcrt": Method(
        "paper.propagation:propagate",
        _COUPLED,
        _BOTH,
        graphs="per tag",
        similarity=True,
        divisible=True,
    ),
    "ncrt": Method(
        "paper.propagation:propagate",
        _COUPLED,
        _BOTH,
        graphs="shared",
        similarity=True,
        divisible=True,
    ),
    "srt": Method(
        "paper.propagation:propagate",
        ("beta", "solver"),
        {"beta": PAPER_GRID},
        graphs="per tag",
        divisible=True,
    ),
    "tags-only": Method(
        "paper.propagation:propagate", _COUPLED, _BOTH, similarity=True, divisible=True
    ),
    "owner": Method("baselines.owner:owner"),
    "related": Method("baselines.related:related", similarity=True),
    "tagvote": Method("baselines.tagvote:tagvote", ("votes",), _VOTES, features=True),
    "cbar": Method("baselines.cbar:cbar", ("votes",), _VOTES, features=True),
    "trvsc": Method(
        "baselines.trvsc:trvsc",
        ("fidelity",),
        {"fidelity": PAPER_GRID},
        features=True,
        similarity=True,
    ),
    "ptnmf": Method(
        "baselines.ptnmf:ptnmf",
        ("factors", "sparsity", "smoothness", "relatedness"),
        {
            "sparsity": (0.01, 0.1, 1.0),
            "smoothness": (0.1, 1.0, 10.0),
            "relatedness": (0.001, 0.01, 0.1),
        },
        features=True,
        similarity=True,
        predict="baselines.ptnmf:predict",
    ),
}


def resolve(reference: str) -> Callable[..., Any]:
    """Import the function that a `module:function` of the catalog names."""
    module, function = reference.split(":")
    return getattr(import_module(f"retag.methods.{module}"), function)
