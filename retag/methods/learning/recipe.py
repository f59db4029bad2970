"""The weights of each kind of evidence. docs/accuracy.md says how they were chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """Scores are in units where the mean photo has 0 and a typical tagged photo 1.

    The ablation turns the parts off one by one.
    """

    relearn: bool = True
    """Fit again, with the untagged photos that look tagged counted as tagged."""
    context: float = 0.8
    """The photo's other tags."""
    owner: float = 0.7
    """The owner's own word."""
    prominence: float = 1.5
    """Relearning levels the top of the order. This restores it, from a fit to the owner's tags."""
    names: bool = True
    """The tag's name, where the backbone reads text."""
    bursts: bool = True
    """Count near-identical photos with equal tags as one."""
