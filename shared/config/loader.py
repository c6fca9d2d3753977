"""Reading the settings. The environment beats `.env.local`, which beats `mesh.toml`.

pydantic-settings reads the environment and ranks the sources. The two files are handed to it as
arguments: its own reader would skip a line that it cannot parse, and would let a stranger's folder
copy a key out of the shell with `${NAME}`.
"""

import io
import os
import re
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream
from pydantic import ValidationError
from pydantic_settings import SettingsError

from mesh.errors import MeshError, cause_of
from shared.config.folder_trust import require_harmless
from shared.config.home import Home
from shared.config.json_toml import fold_keys, nearest, read_document, read_text
from shared.config.misspelt_names import refuse_near_misses
from shared.config.settings import OFF_WHEN_EMPTY, Settings

_OUR_PREFIX = "mesh_"


def load_settings(home: Home) -> Settings:
    shell = names_in_shell()
    refuse_near_misses(sorted(shell), "The environment", is_shell=True)
    from_toml, from_env_file = _from_toml(home.settings_file), _from_env_file(home.env_file)
    settings = _checked(from_toml | from_env_file)
    # A table in the shell only adds to that of `mesh.toml`, which stays in force.
    beaten = {name for name in shell if not isinstance(from_toml.get(name), dict)}
    in_force = {
        home.env_file: [name for name in from_env_file if name not in shell],
        home.settings_file: [name for name in from_toml if name not in {*beaten, *from_env_file}],
    }
    require_harmless(home, settings, in_force)
    settings.set_home(home)
    return settings


def names_in_shell() -> set[str]:
    """Return the name of every variable that has a value, in lower case."""
    return {name.lower() for name, value in os.environ.items() if _is_given(name, value)}


def _is_given(name: str, value: object) -> bool:
    return value != "" or name.lower() in OFF_WHEN_EMPTY


def _checked(stored: dict[str, Any]) -> Settings:
    try:
        return Settings(**stored)
    except ValidationError as error:
        problem = error.errors()[0]
        name, *inner = map(str, problem["loc"])
        cause = cause_of(problem)
        where = ".".join([name.upper(), *inner])
        raise MeshError(f"The setting {where} is invalid: {cause}.") from None
    except SettingsError as error:
        name = re.findall(r'"(\w+)"', str(error))[0].upper()
        raise MeshError(f"The setting {name} is invalid: it must be JSON.") from None


def stored_settings(home: Home) -> dict[str, Any]:
    """Return the values in the home's two files, as written."""
    return _from_toml(home.settings_file) | _from_env_file(home.env_file)


def _from_toml(path: Path) -> dict[str, Any]:
    try:
        written = fold_keys(read_document(path) if path.exists() else {})
    except ValueError as error:
        raise MeshError(f"In {path}, {error}.") from None
    values = {}
    for key, value in written.items():
        name = key if key in Settings.model_fields else _OUR_PREFIX + key
        if name not in Settings.model_fields:
            guess = nearest(key, [name.removeprefix(_OUR_PREFIX) for name in Settings.model_fields])
            hint = f"did you mean {guess}?" if guess else "see docs/settings.md."
            raise MeshError(f"{path} has an unknown setting, {key}; {hint}")
        if name in values:
            raise MeshError(f"In {path}, {name} is given twice.")
        if _is_given(name, value):
            values[name] = value
    return values


def _from_env_file(path: Path) -> dict[str, Any]:
    """Return our settings in `.env.local`, ignoring the names of other programs."""
    values = read_env_file(path)
    refuse_near_misses(values, str(path), is_shell=False)
    return {name: value for name, value in values.items() if name in Settings.model_fields}


def read_env_file(path: Path) -> dict[str, str]:
    """Return each variable that has a value, by its lower-case name."""
    values = {}
    for line in parse_stream(io.StringIO(read_text(path) if path.exists() else "")):
        # A skipped line could be the budget or the key, so it is an error, not a warning.
        if line.error or (line.key and line.value is None) or "\0" in line.original.string:
            blank_lines = line.original.string.partition(line.original.string.strip())[0]
            number = line.original.line + blank_lines.count("\n")
            raise MeshError(f"Line {number} of {path} is not NAME=value in UTF-8 text.")
        if line.key and line.value is not None:
            values[line.key.lower().replace("-", "_")] = line.value
    return {name: value for name, value in values.items() if _is_given(name, value)}
