"""`completion`: the script that makes a shell complete our commands, and what it suggests."""

from collections.abc import Callable, Iterable
from typing import get_args

import click
from click.shell_completion import BashComplete, CompletionItem, FishComplete, ZshComplete

from conformance.checking.rules import Catalogue
from conformance.checking.settings import profile_names
from conformance.checking.wording import Lang

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


class _Suggested(click.types.StringParamType):
    def __init__(self, names: Callable[[], Iterable[str]]) -> None:
        self._names = names

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(name) for name in self._names() if name.startswith(incomplete)]


def add_suggestions(command: click.Command) -> None:
    """A parameter is known by how it is spelled, so every command gets the same suggestions."""
    for parameter in command.params:
        if parameter.type is not click.STRING:
            continue
        if "--profile" in parameter.opts:
            parameter.type = _Suggested(profile_names)
        elif {"rule_id", "--rule", "--select", "--ignore"} & set(parameter.opts):
            parameter.type = _Suggested(lambda: Catalogue().ids)
        elif any(word in (parameter.metavar or "") for word in ("PATH", "FILE", "DIR")):
            parameter.type = click.Path(readable=False)


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.option("--lang", type=click.Choice(get_args(Lang)), expose_value=False, help="Changes nothing here.")
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    \b
    bash  eval "$(mcp-conformance completion bash)"
    zsh   eval "$(mcp-conformance completion zsh)"
    fish  mcp-conformance completion fish | source
    """
    script = _SHELLS[shell](ctx.find_root().command, {}, "mcp-conformance", "_MCP_CONFORMANCE_COMPLETE")
    click.echo(script.source())
