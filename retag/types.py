"""What the functions of `retag.api` take and return."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from typing import Literal, NamedTuple, get_args

from retag.errors import RetagError, UnreadablePhoto

StrPath = str | PathLike[str]
KINDS = ("subject", "place", "event", "person", "equipment", "date", "group", "award", "other")
"""What a tag can be taken for. Only a subject is suggested by what a picture shows."""
Naming = Literal["full", "short"]
"""`a.jpg.xmp`, as digiKam and darktable have it, or `a.xmp`, as Lightroom does."""
Lost = Literal["write", "reject"]
"""What to do with keywords that may have been overwritten, or deleted: see docs/export.md."""


class TagSummary(NamedTuple):
    tag: str
    uses: int
    added: int
    removed: int
    auc: float
    """Held-out AUC, from 0.5 for chance to 1; NaN where it is not known."""
    visible: bool


class TagDescription(NamedTuple):
    tag: str
    kind: str
    """One of `KINDS`."""
    reason: str
    """What it was learned from, or why it is left alone, in words."""
    same: tuple[str, ...]
    """The tags that mean the same, itself among them and the one that is added first; or none."""


@dataclass(frozen=True)
class Summary:
    """What a run suggests and nobody has answered yet. A RAW and its JPEG count once."""

    photos: int
    skipped: dict[str, str]
    """Why each unreadable photo was left out."""
    tags: list[TagSummary]
    descriptions: list[TagDescription] = field(default_factory=list)
    """The kind of each of `tags`, and the reason for it."""
    sure: int | None = None
    """How many additions are sure enough to be exported unreviewed; None without probabilities."""
    answered: int = 0
    """How many changes follow from the owner's answers, and are not in the files yet."""
    unlisted: list[str] = field(default_factory=list)
    """The owner's keywords that are outside the vocabulary, the commonest first."""
    is_dataset: bool = False
    """Whether the tags are the classes of a data set."""
    reads_text: bool = False
    """Whether the backbone understands words, and so can suggest a tag by its name alone."""
    label_hints: list[str] = field(default_factory=list)
    """If no photo has a keyword: a sentence on how to read each kind of labels beside them."""
    owner: "OwnerErrors | None" = None

    @property
    def added(self) -> int:
        return sum(tag.added for tag in self.tags)

    @property
    def removed(self) -> int:
        return sum(tag.removed for tag in self.tags)


class OwnerErrors(NamedTuple):
    """What the default method estimates of the owner's subject tags, after any answers."""

    wrong: float
    """The share of those that were given."""
    missed: float
    """The share of those that are true."""
    confusions: list[tuple[str, str]]
    """Each tag that is often given in place of another, and that other. The commonest first."""


class Ranked(NamedTuple):
    photo: str
    score: float


class AnswersRead(NamedTuple):
    answers: int
    """Those that the work folder did not have yet."""
    reversed: int
    """Of those, how many replace the opposite answer."""
    rulings: int
    absent: list[str]
    """The table's photos that are not in the collection. Their answers are kept for them."""


class ArtifactState(NamedTuple):
    artifact: str
    command: str
    state: Literal["done", "stale", "missing", "not needed"]
    why: str


class Pending(NamedTuple):
    """What an export beside the photos would still change."""

    photos: int
    additions: int
    removals: int
    unreviewed: int
    renames: int
    """The keywords that get a new name or place. They are neither additions nor removals."""


ChangeKind = Literal["accepted", "unreviewed", "removal", "retraction", "rename", "move"]
"""An addition that you accepted; one that no one reviewed; the removal of a keyword of yours; that
of one which retag had added; a new name, also by a merge; or a new place in the hierarchy."""


class KeywordChange(NamedTuple):
    photo: str
    keyword: str
    """With `|` between its levels."""
    kind: ChangeKind
    was: str = ""
    """The keyword before a rename or a move."""


class LastExport(NamedTuple):
    kind: str
    """Either "export" or "retract"."""
    files: list[str]
    """Those that it has written."""
    finished: bool
    """False if it was cut off or left files alone. The same command then completes it."""


class PreviewOutdated(RetagError):
    """An export would no longer do what its preview showed, so it has written nothing."""


@dataclass
class Outcome:
    changed: dict[str, str] = field(default_factory=dict)
    """What was done to each file, or would be."""
    refused: dict[str, str] = field(default_factory=dict)
    """Why each of these was left alone."""
    unreviewed: int = 0
    """How many keywords were added or removed on no one's answer."""
    retracted: int = 0
    """How many of retag's own unconfirmed keywords were taken back."""
    unsure: int = 0
    """How many suggested additions were left out because they are not sure enough."""
    notes: list[str] = field(default_factory=list)
    """What the owner should know or do next, such as have their program read the files."""
    keywords: list[KeywordChange] = field(default_factory=list)
    """Each keyword that came or went, once for a photo."""
    token: str = ""
    """Stands for exactly these changes to exactly these files."""

    @property
    def counts(self) -> dict[ChangeKind, int]:
        """How many of `keywords` are of each kind."""
        return {k: sum(change.kind == k for change in self.keywords) for k in get_args(ChangeKind)}

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Record a failure within as this file's, so that it does not stop the others."""
        try:
            yield
        except UnreadablePhoto as reason:
            self.refused[name] = str(reason)
        except OSError as error:
            self.refused[name] = str(error.strerror)
