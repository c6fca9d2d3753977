import pytest
from typer.testing import CliRunner

from scripts.commands.lazy_commands import COMMANDS
from scripts.mesh_cli import app
from tests.support.command import mesh
from tests.support.command_tree import commands, options_of


def test_the_help_fits_one_screen_and_names_every_command_and_option():
    shown = mesh("--help")
    lines = shown.splitlines()
    assert len(lines) < 24  # The last row is the prompt's.
    assert max(map(len, lines)) < 80
    assert "run-duel example" in lines[0]
    assert {*COMMANDS, *options_of("mesh")} <= {word.strip(",.") for word in shown.split()}


def test_every_command_has_help_with_an_example():
    for name, listed in COMMANDS.items():
        assert commands()[f"mesh {name}"].help.startswith(listed.summary)
    for command in commands().values():
        assert command.help
        assert hasattr(command, "commands") or command.epilog.startswith("Example: ")


@pytest.mark.parametrize("name", COMMANDS)
def test_no_summary_of_a_command_is_cut_at_80_columns(name):
    # Two columns of a terminal are left as a margin.
    shown = CliRunner().invoke(app, [name, "--help"], terminal_width=78)
    assert shown.exit_code == 0
    _, _, summaries = shown.stdout.partition("Commands:")
    assert [line for line in summaries.splitlines() if line.endswith("...")] == []
