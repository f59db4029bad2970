"""What the owner has ruled about whole tags. A ruling outweighs all other evidence."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Rulings:
    """All current rulings, by rule. Each tag is named in its case-folded form."""

    never: frozenset[str] = frozenset()
    """Never to be suggested."""
    kinds: dict[str, str] = field(default_factory=dict)
    same: list[tuple[str, str]] = field(default_factory=list)
    """Pairs that mean the same."""
    apart: frozenset[str] = frozenset()
    """Taken out of their group of synonyms."""
