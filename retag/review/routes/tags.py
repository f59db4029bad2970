"""The library's tags, the suggestions for each, and the owner's rulings on them."""

from retag.errors import UsageError
from retag.review.reviewer import Reviewer
from retag.review.routing import route
from retag.review.state.run import OutOfDate
from retag.review.state.suggestions import Reply, Suggestions
from retag.types import KINDS
from retag.workdir.history.rulings import Ruling, checked, set_rulings


@route("GET", "/api/status")
def status(reviewer: Reviewer) -> Reply:
    return reviewer.status()


@route("GET", "/api/tags")
def overview(reviewer: Reviewer, suggestions: Suggestions) -> Reply:
    run, tags = suggestions.run, suggestions.tags()
    return reviewer.status_as_read() | {
        "collection": run.work.source.name,
        "photos": len(run.photos),
        "untagged": run.keywords.count([]),
        "learns": suggestions.learns,
        "readsText": run.reads_text,
        "classes": run.dataset is not None,
        "kinds": KINDS,
        "tags": [suggestions.summary(tag) for tag in tags],
        "others": sorted(set(suggestions.index.names.values()) - {tag.name for tag in tags}),
        "rulings": suggestions.listed_rulings,
    }


@route("GET", "/api/tag")
def summary(suggestions: Suggestions, tag: str) -> Reply:
    return suggestions.summary(suggestions.typed(tag))


@route("GET", "/api/suggestions")
def cards(suggestions: Suggestions, tag: str) -> list[Reply]:
    """Return the tag's suggestions, surest first, then the answers that go with none."""
    state = suggestions.known(tag)
    rows = dict.fromkeys([*state.add, *state.remove, *state.answers.entries])
    return [suggestions.card(state, row) for row in rows]


@route("POST", "/api/rulings")
def rule(
    reviewer: Reviewer,
    suggestions: Suggestions,
    ruling: Ruling,
    stands: bool,
    shown: list[Ruling],
    basis: int | None = None,
) -> Reply:
    """Make a ruling or take it back, unless those on its tags are no longer as `shown`."""
    tag = suggestions.typed(ruling.tag, basis)
    ruling = ruling._replace(tag=tag.name)
    if stands and ruling.rule == "same":
        other = suggestions.known(ruling.value)
        ruling = ruling._replace(value=other.name)
        if rare := next(filter(suggestions.is_rare, (tag, other)), None):
            raise UsageError(f"“{rare.name}” is too rare to be joined; merge it under Keywords")
    if stands and ruling.rule == "kind" and suggestions.summary(tag)["judges"]:
        raise UsageError(f"“{tag.name}” judges a person, so it goes only where you put it")
    differing = set(suggestions.listed_rulings) ^ set(shown)
    if any(changed.tags & checked(ruling).tags for changed in differing):
        raise OutOfDate("a ruling on that tag has been changed in the meantime")
    made, withdrawn = ([ruling], []) if stands else ([], [ruling])
    step = set_rulings(reviewer.root, made, withdrawn, suggestions.run.basis)
    reviewer.writer.write_soon()
    with reviewer.reading() as ruled:
        return overview(reviewer, ruled) | {"step": step}
