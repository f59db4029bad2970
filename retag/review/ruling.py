"""Rulings on whole tags, made in the page. None replaces one that its tab has not shown."""

from collections.abc import Sequence

from retag.errors import UsageError
from retag.review.answers import checked_tag
from retag.review.reviewer import Reply, Reviewer
from retag.review.run import OutOfDate
from retag.workdir.history.rulings import Ruling, checked, open_rulings, replace_rulings, set_ruling


def rule(
    reviewer: Reviewer, ruling: Ruling, stands: bool, shown: Sequence[Ruling] | None = None
) -> Reply:
    """Makes a ruling or takes it back, unless those on its tags are no longer as `shown`."""
    with reviewer.changing() as suggestions:
        ruling = ruling._replace(tag=suggestions.state(checked_tag(ruling.tag)).name)
        if stands and ruling.rule == "same":
            ruling = ruling._replace(value=suggestions.known(ruling.value))
            for tag in (ruling.tag, ruling.value):
                if suggestions.summary(tag)["rare"]:
                    raise UsageError(f"“{tag}” is too rare to be joined; merge it under Keywords")
        if stands and ruling.rule == "kind" and suggestions.summary(ruling.tag)["judges"]:
            raise UsageError(f"“{ruling.tag}” judges a person, so it goes only where you put it")
        before = suggestions.listed_rulings
        if shown is not None:
            _require_as_shown(before, shown, [checked(ruling)])
        set_ruling(reviewer.root, ruling, stands)
        reviewer.writer.write_soon()
        return reviewer.overview() | {"before": before}


def restore_rulings(reviewer: Reviewer, shown: Sequence[Ruling], wanted: Sequence[Ruling]) -> Reply:
    """Turns the rulings `shown` into those `wanted`, and leaves all others alone."""
    with reviewer.changing() as suggestions:
        stored = set(suggestions.listed_rulings)
        gone, back = set(shown) - set(wanted), set(wanted) - set(shown)
        if _differ(suggestions.listed_rulings, wanted, [*gone, *back]):  # else it was sent twice
            _require_as_shown(suggestions.listed_rulings, shown, [*gone, *back])
        with open_rulings(reviewer.root) as database:
            replace_rulings(database, stored - gone | set(map(checked, back)))
        reviewer.writer.write_soon()
        return reviewer.overview()


def _require_as_shown(
    stored: Sequence[Ruling], shown: Sequence[Ruling], concerned: Sequence[Ruling]
) -> None:
    if _differ(stored, shown, concerned):
        raise OutOfDate("a ruling on that tag has been changed in the meantime")


def _differ(some: Sequence[Ruling], others: Sequence[Ruling], concerned: Sequence[Ruling]) -> bool:
    """Return whether two lists of rulings differ on any tag of the `concerned` ones."""
    tags = set().union(*map(_tags_of, concerned))
    return any(tags & _tags_of(ruling) for ruling in set(some) ^ set(others))


def _tags_of(ruling: Ruling) -> set[str]:
    return {ruling.tag, ruling.value} if ruling.rule == "same" else {ruling.tag}
