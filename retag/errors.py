"""The failures that a user is told of in one line, with no traceback."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


class RetagError(Exception):
    """The work cannot be done. The message names the cause and, if there is one, the remedy."""


class UsageError(RetagError):
    """The options contradict each other, or ask for something that does not exist."""


class UnreadablePhoto(RetagError):
    """One photo cannot be read. A run names it and goes on."""


class MissingExtra(RetagError):
    """An optional dependency is not installed."""

    def __init__(self, extra: str, purpose: str) -> None:
        super().__init__(extra, purpose)

    def __str__(self) -> str:
        extra, purpose = self.args
        return f"{purpose} needs the {extra} extra: pip install '.[{extra}]' in retag's folder"


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtra(extra, purpose) from None


def some_of(names: Iterable[str], shown: int = 5) -> str:
    """Return a list that is short enough for a message: "a, b and 7 more"."""
    names = list(names)
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, which takes a regular plural: "1 photo", "2,000 photos"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
