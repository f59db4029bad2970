"""`completion`: lets a shell complete retag's commands, options and tags."""

from contextlib import suppress

import click
from click.shell_completion import get_completion_class

from retag import api
from retag.errors import RetagError


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands in your shell.

    Put one of these lines into the file that your shell reads when it starts:

    \b
      eval "$(retag completion bash)"    in ~/.bashrc
      eval "$(retag completion zsh)"     in ~/.zshrc, after compinit
      retag completion fish | source     in ~/.config/fish/config.fish
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(ctx.find_root().command, {}, "retag", "_RETAG_COMPLETE").source())


def complete_tag(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """Return the tags of the work folder that begin with what has been typed."""
    if work := ctx.params.get("work"):
        with suppress(RetagError, OSError):
            return [tag for tag in api.list_tags(work) if tag.lower().startswith(typed.lower())]
    return []
