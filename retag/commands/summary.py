"""The few lines that end a run: what was found, how sure it is, and what to do next."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.output import command_line, printable
from retag.errors import counted, some_of
from retag.settings import SURE
from retag.types import Summary

log = logging.getLogger(__name__)

NAMES_SHOWN = 4
KINDS_NEVER_SUGGESTED = {
    "person": "people",
    "equipment": "equipment",
    "date": "dates",
    "group": "filing",
    "award": "awards",
    "other": "other things",
}


def print_summary(summary: Summary, work: Path, is_prediction: bool = False) -> None:
    """Print a run's result, and then the next step. `--verbose` adds how each tag was judged."""
    settings = api.inspect(work)
    lines = [*_findings(summary, settings["boxes"]), *_owner(summary), *_certainty(summary)]
    if left_alone := [] if is_prediction else list(_left_alone(summary)):
        lines += ["Left alone:", *(f"  {line}" for line in left_alone)]
    if summary.skipped:
        skipped = _pictures(len(summary.skipped), settings["boxes"])
        lines.append(f"{skipped} could not be read: {some_of(summary.skipped, NAMES_SHOWN)}")
    lines.append(f"No file of yours was changed. The full list is in {work / 'tags.csv'}")
    click.echo("\n".join(map(printable, lines)))
    for line in _details(summary):
        log.debug(printable(line))
    click.echo(_next_step(summary, work, settings, is_prediction), err=True)


def _pictures(count: int, are_boxes: bool) -> str:
    return f"{count:,} {'box' if count == 1 else 'boxes'}" if are_boxes else counted(count, "photo")


def _findings(summary: Summary, are_boxes: bool) -> Iterator[str]:
    photos = _pictures(summary.photos, are_boxes)
    if not summary.added and not summary.removed:
        yield f"In {photos}, retag found nothing to add or remove."
        if not summary.tags and not summary.unlisted:
            yield "It found no keywords to learn from."
        yield from (f"  {hint}" for hint in summary.label_hints)
        return
    removals = f"{summary.removed:,}" if summary.removed else "none"
    additions = counted(summary.added, "tag") if summary.added else "no tags"
    yield f"In {photos}, retag found {additions} to add and {removals} to remove."
    for heading, counts in (
        ("To add", {tag.tag: tag.added for tag in summary.tags}),
        ("To remove", {tag.tag: tag.removed for tag in summary.tags}),
    ):
        commonest = sorted(filter(counts.__getitem__, counts), key=lambda tag: -counts[tag])
        if named := [f"{tag} ({counts[tag]:,})" for tag in commonest]:
            yield f"  {heading}: {some_of(named, NAMES_SHOWN)}"


def _owner(summary: Summary) -> Iterator[str]:
    if owner := summary.owner:
        noun = "labels" if summary.is_dataset else "subject keywords"
        confused = [f"; {given} is often given to {true}" for given, true in owner.confusions[:1]]
        yield (
            f"About {owner.wrong:.0%} of these {noun} look wrong, and {owner.missed:.0%} of the "
            f"true ones seem to be missing{''.join(confused)}."
        )


def _certainty(summary: Summary) -> Iterator[str]:
    if summary.sure is None:
        if summary.added or summary.removed:
            yield "These are each photo's best-scored tags; retag cannot say how sure they are."
    elif summary.added:
        share = {0: "none", summary.added: "all"}.get(summary.sure, f"{summary.sure:,}")
        rest = "; the rest wait for your review" if 0 < summary.sure < summary.added else ""
        yield f"It is at least {SURE:.0%} sure of {share} of the additions{rest}."
    elif summary.removed:
        yield "A tag is removed only when you agree."
    if summary.answered:
        yield f"Your answers make {counted(summary.answered, 'change')} that you can export."


def _left_alone(summary: Summary) -> Iterator[str]:
    """Yield a sentence for each group of keywords that are not suggested by what a photo shows."""
    occasions: list[str] = []
    unlearned: list[str] = []
    never, kinds = [], set()
    described = zip(summary.tags, summary.descriptions, strict=True)
    for counts, tag in sorted(described, key=lambda pair: -pair[0].uses):
        if counts.visible:
            continue
        if tag.kind in KINDS_NEVER_SUGGESTED:
            never.append(tag.tag)
            kinds.add(tag.kind)
        else:
            (unlearned if tag.kind == "subject" else occasions).append(tag.tag)
    plurals = [plural for kind, plural in KINDS_NEVER_SUGGESTED.items() if kind in kinds]
    named = " or ".join(filter(None, (", ".join(plurals[:-1]), *plurals[-1:])))
    for tags, predicate in (
        (occasions, "for places or events {is} suggested only by time and position"),
        (never, f"for {named} {{is}} never suggested"),
        (unlearned, "could not be learned from the photos, or {is} barred"),
        (summary.unlisted, "{is} too rare to learn, or not among those to learn"),
    ):
        if tags:
            predicate = predicate.format_map({"is": "is" if len(tags) == 1 else "are"})
            yield f"{counted(len(tags), 'keyword')} {predicate}: {some_of(tags, NAMES_SHOWN - 1)}"


def _details(summary: Summary) -> Iterator[str]:
    measured = sorted((tag for tag in summary.tags if tag.auc >= 0), key=lambda tag: -tag.auc)
    if learned := [f"{tag.tag} {tag.auc:.2f}" for tag in measured if tag.visible]:
        yield f"Held-out AUC of the learned tags: {', '.join(learned)}"
    by_reason = defaultdict(list)
    for tag in summary.descriptions:
        if tag.reason:
            by_reason[tag.kind, tag.reason].append(tag.tag)
    for (kind, reason), tags in sorted(by_reason.items()):
        yield f"{kind.capitalize()} ({reason}): {', '.join(tags)}"
    if groups := dict.fromkeys(" = ".join(tag.same) for tag in summary.descriptions if tag.same):
        yield f"Of tags that mean the same, the first is added: {', '.join(groups)}"


def _next_step(summary: Summary, work: Path, settings: dict[str, Any], is_prediction: bool) -> str:
    has_changes = summary.added or summary.removed
    can_start = summary.reads_text and not (summary.tags or is_prediction or settings["starter"])
    if summary.label_hints:
        starter = f" Or try some 300 common subjects: {command_line('run', work, '--starter')}"
        return "Next, run again with that option." + (starter if can_start else "")
    if summary.answered:
        target = ("--dataset", "corrected") if summary.is_dataset else ("--xmp",)
        purpose, command = "write the changes", command_line("export", work, *target)
    elif settings["preset"] == "paper":
        purpose = "measure the result against ground truth"
        command = command_line("evaluate", work, "--truth", "TRUTH")
    elif summary.is_dataset and summary.sure is not None:
        purpose, command = "list the likeliest errors", command_line("suspects", work)
    elif has_changes:
        purpose, command = "look at the suggestions", command_line("review", work, "--open")
    elif can_start:
        purpose, command = "try some 300 common subjects", command_line("run", work, "--starter")
    else:
        purpose, command = "browse and tag your photos", command_line("review", work, "--open")
    return f"Next, {purpose}: {command}"
