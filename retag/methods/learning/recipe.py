"""The weights of each kind of evidence. docs/accuracy.md says how they were chosen.

The ablation turns the parts off one by one.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ByNames:
    """Evidence is in units of a reading's spread over all photos and common subjects."""

    bar: float = 2.0
    """The reading at which a subject is as likely there as not."""
    narrower: float = 0.3
    """A narrower subject's reading stands in for the tag's, less this."""
    rivals: float = 0.4
    """For each unit by which a subject that could be taken for the tag is read better."""
    crowding: float = 0.5
    """For each unit by which the photo is read as many subjects at once."""
    implied: float = 1.5
    """The photo has a tag that means a kind of this one."""
    looks: float = 0.44
    """The likeness to the owner's examples. It counts most for a quality, which is read poorly."""
    bias: float = 0.15
    """Against a name that is read well in all photos."""
    breadth: float = 0.38
    """Examples that hardly stand out from the other photos show that the subject is common."""
    excess: float = 0.48
    """Against a name that is read in far more photos than the owner gave it to."""
    disagreement: float = 0.7
    """Against a name that is not read in the owner's examples."""
    relearn: float = 7.4
    """In the log odds: a fit to the photos in which all the above finds the tag."""
    caution: float = 0.8
    """In the log odds: against a tag with few examples, and against a quality."""
    owner: float = 2.6
    """In the log odds: the owner's own word."""


@dataclass(frozen=True)
class ByLooks:
    """Evidence is in units where the mean photo has 0 and a typical tagged photo 1."""

    relearn: bool = True
    """Fit again, with the untagged photos that look tagged counted as tagged."""
    context: float = 0.8
    """The photo's other tags."""
    owner: float = 0.7
    """The owner's own word."""
    prominence: float = 1.5
    """Relearning levels the top of the order. This restores it, from a fit to the owner's tags."""


@dataclass(frozen=True)
class Recipe:
    by_names: ByNames = ByNames()
    by_looks: ByLooks = ByLooks()
    bursts: bool = True
    """Count near-identical photos with equal tags as one."""
