"""The help of `run`: the everyday options under --help, and all of them under --help-all."""

from typing import Any

import click

from retag.commands import options

EVERYDAY = (
    *("work", "catalog", "tags", "tags_from", "features", "vocabulary", "starter", "min_uses"),
    *("boxes", "deny", "confidence", "keep_owner", "preset"),
    *("forget", "jobs", "verbose", "help_all", "help"),
)
FURTHER = {
    "More on the collection": options.INPUT,
    "Features": ("backbone", "precision", "patches", "windows", "words"),
    "Scores and decisions": (*options.SOLVE, *options.DECIDE, "seed", "scheduler"),
    "The papers' graphs": (*options.SUBVOCAB, *options.GRAPHS, *options.TAGSIM),
}
"""The further sections of --help-all. An option stands in the first that names it."""
SHOWS_ALL = "retag.help_all"


class RunCommand(click.Command):
    """A command whose --help leaves out the options that few people need."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        add_option = click.option(
            "--help-all",
            is_flag=True,
            is_eager=True,
            expose_value=False,
            callback=_print_full_help,
            help="Show every option, also those for models and methods.",
        )
        add_option(self)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {option.name: option.get_help_record(ctx) for option in self.get_params(ctx)}
        sections = {"Options": EVERYDAY} | (FURTHER if ctx.meta.get(SHOWS_ALL) else {})
        for title, names in sections.items():
            with formatter.section(title):
                formatter.write_dl([row for name in names if (row := records.pop(name, None))])


def _print_full_help(ctx: click.Context, option: click.Parameter, is_given: bool) -> None:
    if is_given and not ctx.resilient_parsing:
        ctx.meta[SHOWS_ALL] = True
        click.echo(ctx.get_help())
        ctx.exit()
