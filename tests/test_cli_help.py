"""The short and the full help of every command, and tab completion in a real bash."""

import os
import re
import shlex
import sys

import click
import pexpect
import pytest
from click.testing import CliRunner

from sqlmine.cli import cli


def get_stdout(*arguments):
    outcome = CliRunner().invoke(cli, arguments, prog_name="sqlmine", terminal_width=78)
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


def parse_listed_flags(help_text):
    option_lists = help_text.partition("Example")[2]
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", option_lists, re.MULTILINE))


@pytest.mark.parametrize("name", cli.commands)
def test_help_is_short_and_help_all_lists_every_option(name):
    short_help = get_stdout(name, "--help")
    assert len(short_help.splitlines()) <= 60
    examples = re.search(r"Examples?:\n(.*?)\n\n", short_help, re.DOTALL)[1]
    assert {"--help-all", *re.findall(r"--[\w-]+", examples)} <= parse_listed_flags(short_help)
    flags = {option.opts[0] for option in cli.commands[name].params if isinstance(option, click.Option)}
    assert parse_listed_flags(get_stdout(name, "--help-all")) == {"--help", *flags}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_script_enables_lazy_imports(shell):
    assert f"PYTHON_LAZY_IMPORTS=all _SQLMINE_COMPLETE={shell}_complete" in get_stdout("completion", shell)


@pytest.mark.filterwarnings("ignore:.*use of forkpty")  # The child process calls exec at once.
def test_bash_completes_commands_options_choices_and_files(tmp_path):
    executable = tmp_path / "sqlmine"
    executable.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m sqlmine "$@"\n')
    executable.chmod(0o755)
    (tmp_path / "orders.csv").touch()
    (tmp_path / "bashrc").write_text(f"PS1='ready> '\n{get_stdout('completion', 'bash')}")
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TERM": "dumb", "HOME": str(tmp_path)}
    with pexpect.spawn("bash", ["--rcfile", "bashrc"], cwd=tmp_path, env=env, dimensions=(24, 200)) as shell:
        shell.expect_exact("ready> ")
        shell.send("sqlmine ru\tord\t--correction bo\t--meas\tconvi\t")
        shell.expect_exact("sqlmine rules orders.csv --correction bonferroni --measures conviction ")
