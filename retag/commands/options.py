"""The options that commands share. An option for a setting is made from its `Settings` field."""

import logging
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, get_args

import click

from retag.methods.catalog import METHODS
from retag.settings import PRESETS, SETTINGS, flag

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

INPUT = (
    "tags",
    "tags_from",
    "classes",
    "catalog",
    "boxes",
    "features",
    "pred_probs",
    "sample",
    "vocabulary",
    "starter",
    "geocode",
    "min_uses",
    "allow",
    "deny",
)
PARAMETERS = tuple(dict.fromkeys(name for method in METHODS.values() for name in method.parameters))
OF_STAGE = {
    "extract": ("preset", *INPUT, "backbone", "precision", "patches", "windows", "method", "seed"),
    "codebook": ("words", "seed"),
    "subvocab": ("selector", "subvocab_size", "c1", "c2", "search", "method"),
    "build-graphs": ("neighbours", "graph_search", "method"),
    "tagsim": ("tag_counts", "method"),
    "solve": ("method", "scorer", *PARAMETERS, "rounds", "partition", "memory"),
    "decide": ("rule", "confidence", "top", "keep_owner"),
}
"""The settings that each stage's command takes. `run` takes them all."""

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
COUNT = click.IntRange(min=1)

WORK_VARIABLE = "RETAG_WORK"
VERBOSE_HELP = "Also print each stage's file, and how each tag was judged."


def _log_details(ctx: click.Context, option: click.Parameter, verbose: bool) -> None:
    if verbose:
        logging.getLogger("retag").setLevel(logging.DEBUG)


verbose_option = click.option(
    "-v", "--verbose", is_flag=True, expose_value=False, callback=_log_details, help=VERBOSE_HELP
)
work_option = click.option(
    "--work",
    required=True,
    envvar=WORK_VARIABLE,
    show_envvar=True,
    type=NEW_FOLDER,
    help="The folder where retag keeps its results, your answers and these options.",
)
jobs_option = click.option("--jobs", type=COUNT, help="How many cores to use.  [default: all]")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run the heavy work on this Dask cluster."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def stacked(*decorators: Decorator) -> Decorator:
    """Return one decorator that does what these would, one above the other."""
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def setting_options(*names: str) -> Decorator:
    """Return a decorator that adds an option for each named setting. Its default is None."""
    return stacked(*map(_option, names))


def forget_option(*names: str) -> Decorator:
    """Return the option `--forget`, which takes any of the named settings."""
    choices = click.Choice([flag(name)[2:] for name in names if name != "preset"])
    meaning = "Put a remembered option back to its default."
    return click.option("--forget", multiple=True, type=choices, metavar="OPTION", help=meaning)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that the user typed, with None for those named by `--forget`."""
    forgotten = {name.replace("-", "_"): None for name in options.pop("forget", ())}
    return forgotten | {name: value for name, value in options.items() if value is not None}


def _option(name: str) -> Decorator:
    setting = SETTINGS[name]
    has_default = setting.default not in (None, False) or setting.type is int
    defaults = [f"default: {setting.default}"] if has_default else []
    defaults += [
        f"{preset}: {values[name]}" for preset, values in PRESETS.items() if name in values
    ]
    meaning = setting.metadata["help"] + (f"  [{'; '.join(defaults)}]" if defaults else "")
    meaning = meaning.replace("]  [", "; ")  # the help may describe a default itself
    kind: Any = (get_args(setting.type) or [setting.type])[0]
    if kind is bool:
        return click.option(f"{flag(name)}/--no-{flag(name)[2:]}", default=None, help=meaning)
    if choices := list(METHODS) if name == "method" else setting.metadata.get("choices"):
        kind = click.Choice(choices, case_sensitive=False)
    if "path" in setting.metadata:
        kind = click.Path(exists=True, dir_okay=name == "tags", path_type=Path)
    return click.option(flag(name), type=kind, help=meaning)
