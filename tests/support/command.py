"""The `mesh` command, run in this process, which spares each call its imports."""

import pytest
from typer.testing import CliRunner

from mesh.errors import MeshError
from scripts.mesh_cli import app


def mesh(*words, **given):
    """`given` may hold `input` and `env`."""
    return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False, **given).stdout


def refusal(*words, **given):
    with pytest.raises(MeshError) as error:
        mesh(*words, **given)
    return error.value.with_hint
