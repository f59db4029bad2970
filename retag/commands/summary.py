"""What a run prints when it ends."""

import shlex
from collections import defaultdict
from pathlib import Path

import click

from retag.errors import some_of
from retag.methods.catalog import METHODS
from retag.types import Summary

SHOWN = 6


def report(summary: Summary, work: Path, can_decide: bool = True) -> None:
    skipped = f" ({len(summary.skipped):,} more skipped)" if summary.skipped else ""
    click.echo(
        f"{summary.photos:,} photos{skipped}, {len(summary.tags):,} tags: {summary.added:,} to add "
        f"and {summary.removed:,} to remove, in {work / 'tags.csv'}"
    )
    judged = sorted((tag for tag in summary.tags if tag.auc >= 0), key=lambda tag: -tag.auc)
    if learned := [f"{tag.tag} {tag.auc:.2f}" for tag in judged if tag.visible]:
        click.echo(f"Learned {len(learned):,} (held-out AUC): {some_of(learned, SHOWN)}")
    for heading, tags in _by_standing(summary).items():
        click.echo(f"{heading.format(len(tags))}: {some_of(tags, SHOWN)}")
    if groups := list(
        dict.fromkeys(" = ".join(own.same) for own in summary.descriptions if own.same)
    ):
        click.echo(f"Of tags that mean the same, the first is added: {some_of(groups, SHOWN)}")
    click.echo(_next_steps(summary, work, can_decide), err=True)


def _by_standing(summary: Summary) -> dict[str, list[str]]:
    """The tags that were not learned from examples, under headings that take their number."""
    listed = defaultdict(list)
    for counts, (tag, kind, reason, _) in zip(summary.tags, summary.descriptions, strict=True):
        if counts.visible:
            if reason and not counts.auc >= 0:
                listed[f"Suggesting {{:,}}, each {reason}"].append(tag)
        elif kind == "subject":
            listed[f"Left {{:,}} alone, each because {reason}"].append(tag)
        else:
            filled = f" (+{counts.added:,} on the same occasions)" if counts.added else ""
            listed[f"Took {{:,}} for no subject but {_PLURALS[kind]}"].append(tag + filled)
    return dict(sorted(listed.items()))


_PLURALS = {
    "place": "places",
    "event": "events",
    "person": "people",
    "equipment": "equipment",
    "date": "dates",
    "group": "groups",
    "award": "awards",
    "other": "other words",
}


def _next_steps(summary: Summary, work: Path, can_decide: bool) -> str:
    from retag.work import Work

    where, settings = f"--work {shlex.quote(str(work))}", Work.reading(work).settings
    steps = [f"retag review {where}", f"retag export {where} --xmp"] if summary.tags else []
    if steps and (settings.tags or settings.tags_from):
        steps[1] = f"retag export {where} --dataset OUT"
        steps = [f"retag suspects {where}"] * METHODS[settings.method].calibrated + steps
    if can_decide and any(own.reason for own in summary.descriptions):
        steps += [f"retag tags {where}    (what each tag was taken for, and how to overrule it)"]
    if can_decide and not any(tag.visible for tag in summary.tags):
        steps = [f"retag run {where} --starter    (suggest some 300 common subjects)", *steps]
    elif can_decide and any(tag.auc >= 0 for tag in summary.tags):
        steps += [f"retag decide {where} --confidence 0.8"]
    return "Next: " + "\n   or ".join(steps) if steps else "There is nothing to review."
