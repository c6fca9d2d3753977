import pytest
from typer.testing import CliRunner

from scripts.commands.lazy_commands import COMMANDS
from scripts.mesh_cli import app


@pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)], ids=" ".join)
def test_no_summary_of_a_command_is_cut_at_80_columns(words):
    # Two columns of a terminal are left as a margin.
    shown = CliRunner().invoke(app, [*words, "--help"], terminal_width=78)
    assert shown.exit_code == 0
    _, _, summaries = shown.stdout.partition("Commands:")
    assert [line for line in summaries.splitlines() if line.endswith("...")] == []
