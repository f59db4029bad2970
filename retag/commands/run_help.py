"""The help of `run`: the everyday options under --help, and all of them under --help-all."""

import click

from retag.commands.options import INPUT, OF_STAGE

EVERYDAY = (
    *("work", "catalog", "tags", "tags_from", "features", "vocabulary", "starter", "min_uses"),
    *("boxes", "deny", "confidence", "keep_owner", "preset"),
    *("forget", "jobs", "verbose", "help_all", "help"),
)
FURTHER = {
    "More on the collection": INPUT,
    "Features": ("backbone", "precision", "patches", "windows", "words"),
    "Scores and decisions": (*OF_STAGE["solve"], *OF_STAGE["decide"], "seed", "scheduler"),
    "The papers' graphs": (*OF_STAGE["subvocab"], *OF_STAGE["build-graphs"], *OF_STAGE["tagsim"]),
}
"""The further sections of --help-all. An option stands in the first that names it."""
SHOWS_ALL = "retag.help_all"


class RunCommand(click.Command):
    """A command whose --help leaves out the options that few people need."""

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


help_all_option = click.option(
    "--help-all",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_full_help,
    help="Show every option, also those for models and methods.",
)
