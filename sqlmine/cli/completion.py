"""The `completion` command."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from sqlmine.commands.parameters import GroupedCommand

_COMPLETERS = {completer.name: completer for completer in (BashComplete, ZshComplete, FishComplete)}
_COMPLETE_VARIABLE = "_SQLMINE_COMPLETE"


@click.command("completion", cls=GroupedCommand)
@click.argument("shell", type=click.Choice(list(_COMPLETERS)))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print the tab completion script for a shell.

    \b
    Examples:
      sqlmine completion bash > ~/.sqlmine.bash && echo '. ~/.sqlmine.bash' >> ~/.bashrc
      sqlmine completion zsh > ~/.sqlmine.zsh && echo '. ~/.sqlmine.zsh' >> ~/.zshrc
      sqlmine completion fish > ~/.config/fish/completions/sqlmine.fish
    """
    script = _COMPLETERS[shell](ctx.find_root().command, {}, "sqlmine", _COMPLETE_VARIABLE).source()
    # Each Tab starts a process that needs only the option declarations, so it can skip most imports.
    script = script.replace(f"{_COMPLETE_VARIABLE}=", f"PYTHON_LAZY_IMPORTS=all {_COMPLETE_VARIABLE}=")
    click.echo(script.encode(), nl=False)  # Bytes, so that Windows does not write CRLF.
