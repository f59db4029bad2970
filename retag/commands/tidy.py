"""`tidy`: merge, split, rename, move and delete keywords, by a plan or one at a time."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retag import api
from retag.commands.options import FILE, work_option
from retag.commands.output import command_line, print_table, printable
from retag.errors import UsageError, counted

if TYPE_CHECKING:
    from retag.tidy.applying import Applied

FORMS = {
    "merge": "merge KEYWORD... INTO",
    "split": "split KEYWORD [PART...]",
    "rename": "rename KEYWORD NAME",
    "move": "move KEYWORD... PARENT",
    "delete": "delete KEYWORD...",
    "undo": "undo",
}
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
EXPORT = ("--xmp", "--changes", "reviewed")
"""These options export the tidied keywords, and no suggestion that nobody has reviewed."""


@click.command()
@click.argument("words", nargs=-1, metavar="[ACTION KEYWORD...]")
@work_option
@click.option("--plan", type=NEW_FILE, help="Write every keyword and its proposal to a CSV file.")
@click.option("--apply", type=FILE, help="Make the changes of a plan.")
@click.option("--undo", is_flag=True, help="Take back the last plan or single change.")
@click.option("--write-list", type=NEW_FILE, help="Write the keywords as a Lightroom list.")
@click.option(
    "--hierarchy",
    type=FILE,
    help="A keyword list to file the keywords under.  [default: the run's --vocabulary]",
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def tidy(
    words: tuple[str, ...],
    work: Path,
    plan: Path | None,
    apply: Path | None,
    undo: bool,
    write_list: Path | None,
    hierarchy: Path | None,
    dry_run: bool,
) -> None:
    """Clean the keyword list: duplicates, typos and a hierarchy.

    With no action, this shows what it proposes. Write that to a file with --plan, edit it in a
    spreadsheet, and give it to --apply. Or make one change:

    \b
      retag tidy merge KEYWORD... INTO
      retag tidy split KEYWORD [PART...]    (by default, at its commas)
      retag tidy rename KEYWORD NAME
      retag tidy move KEYWORD... PARENT     (such as 'Animals|Birds'; '|' is the top level)
      retag tidy delete KEYWORD...

    The changes reach tags.csv at once, and your files with the next `retag export`.
    """
    if words == ("undo",):
        words, undo = (), True
    if sum(map(bool, (words, plan, apply, undo, write_list))) > 1:
        raise UsageError("give only one of an action, --plan, --apply, --undo and --write-list")
    if dry_run and not (words or apply):
        raise UsageError("--dry-run goes with --apply or an action")
    if hierarchy and (words or apply or undo):
        raise UsageError("--hierarchy goes with --plan or --write-list")
    if write_list:
        written = api.write_keyword_list(work, write_list, hierarchy=hierarchy)
        click.echo(f"Wrote {counted(written, 'keyword')} to {write_list}")
    elif undo:
        _show_undone(api.undo_tidying(work), work)
    elif apply:
        _show_applied(api.apply_tidy_plan(work, apply, dry_run=dry_run), work, dry_run)
    elif words:
        _show_applied(api.tidy_keywords(work, _changes(words), dry_run=dry_run), work, dry_run)
    else:
        _propose(work, plan, hierarchy)


def _changes(words: tuple[str, ...]) -> list[tuple[str, str, str]]:
    action, *names = words
    if action not in FORMS:
        raise UsageError(f"the action must be one of {', '.join(FORMS)}, not {action!r}")
    if action == "split" and names:
        return [(names[0], action, "; ".join(names[1:]))]
    into = names.pop() if names and action != "delete" else ""
    if not names or action == "undo" or (action == "rename" and len(names) > 1):
        raise UsageError(
            f"write `retag tidy {FORMS[action]}`, with quotes around a name of two words"
        )
    return [(name, action, into) for name in names]


def _propose(work: Path, plan: Path | None, hierarchy: Path | None) -> None:
    proposals = api.propose_tidying(work, plan=plan, hierarchy=hierarchy)
    changes = [proposal for proposal in proposals if proposal.action != "keep"]
    counts = Counter(change.action for change in changes)
    wanted = ", ".join(f"{count:,} to {action}" for action, count in counts.items())
    summary = f"Of {counted(len(proposals), 'keyword')}, retag proposes {wanted or 'no change'}."
    if plan:
        click.echo(f"{summary} The plan is in {plan}")
        then = f"edit it, then run {command_line('tidy', work, '--apply', plan)}"
    else:
        rows = ((row.keyword, row.action, row.into, row.reason) for row in changes)
        print_table(("keyword", "action", "into", "reason"), rows)
        click.echo(summary, err=True)
        options = ["--hierarchy", hierarchy] if hierarchy else []
        then = command_line("tidy", work, *options, "--plan", "plan.csv")
    click.echo(f"Nothing is changed yet. Next: {then}", err=True)


def _show_applied(applied: "Applied", work: Path, dry_run: bool) -> None:
    for old, new in applied.changes.items():
        click.echo(printable(f"{old} -> {new or '(deleted)'}"))
    if not applied.changes:
        click.echo("There is nothing to change.", err=True)
    elif dry_run:
        click.echo(f"This would change {_extent(applied)}.", err=True)
    else:
        click.echo(f"Changed {_extent(applied)}. Your files are not changed yet.", err=True)
        click.echo(f"Next: {command_line('export', work, *EXPORT)}", err=True)
        click.echo(f"   or {command_line('tidy', work, '--undo')}", err=True)


def _show_undone(applied: "Applied", work: Path) -> None:
    for old, new in applied.changes.items():
        click.echo(printable(f"{new or '(deleted)'} -> {old}"))
    click.echo(f"Put back {_extent(applied)}.", err=True)
    again = command_line("export", work, *EXPORT)
    click.echo(f"If you had exported them, export again: {again}", err=True)


def _extent(applied: "Applied") -> str:
    return f"{counted(len(applied.changes), 'keyword')} on {counted(applied.photos, 'photo')}"
