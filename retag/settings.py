"""Every setting that shapes a result, with its one default, and the presets."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Settings:
    """What a work folder remembers. The defaults are the `best` preset; paths are absolute."""

    preset: str = "best"
    seed: int = 0

    # The collection
    source: str | None = None
    tags: str | None = None
    features: str | None = None
    sample: int | None = None

    # The vocabulary
    vocabulary: str | None = None
    allow: str | None = None
    deny: str | None = None
    min_uses: int = 5

    # Features
    backbone: str = "auto"
    patches: bool = False
    words: int = 500

    # Sub-vocabularies
    selector: str = "nttsvsv"
    subvocab_size: int = 200
    c1: float = 2.0
    c2: float = 8.0
    search: bool = False

    # Graphs of photos and of tags
    neighbours: int = 20
    graph_search: str = "auto"
    tag_counts: str | None = None
    partition: int = 1
    memory: float | None = None

    # Scores
    method: str = "learn"
    alpha: float = 0.5
    beta: float = 32.0
    solver: str = "cg"
    rounds: int = 1
    votes: int = 100
    fidelity: float = 2.0
    factors: int = 64
    sparsity: float = 0.1
    smoothness: float = 0.1
    relatedness: float = 0.1

    # Decisions
    rule: str = "likely"
    confidence: float = 0.5
    top: int = 5
    keep_owner: bool = False


PRESETS: dict[str, dict[str, Any]] = {
    "best": {},
    "paper": {"backbone": "sift", "patches": True, "min_uses": 50, "method": "tcrt", "rule": "top"},
}
