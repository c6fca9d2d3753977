"""The part of the manual's run that is quick. `python -m tests.manual` is the whole of it."""

import subprocess

import pytest

from tests.manual.reader import reaches_outside
from tests.manual.steps import PAGES, steps_in


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_is_real_shell_that_stays_on_this_machine(page):
    steps = [step for step in steps_in(page) if not step.excuse]
    commands = [step.text for step in steps if step.kind == "sh"]
    assert [each for each in commands if reaches_outside(each) or " [-" in each] == []
    subprocess.run(["bash", "-n"], input="\n".join(commands), text=True, check=True)
    for program in (step.text for step in steps if step.kind == "python"):
        compile(program, page.name, "exec")


def test_a_page_is_read_as_its_commands_programs_and_files(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```toml\n# rain.toml\nprice = 0.35\n```\n"
        "1. Then:\n   ```sh\n   systemctl start x\n   curl URL \\\n     -d '#1'  # why\n   ```\n"
        "```text\nmesh is shown, not run\n```\n```python\nprint(1)\n```\n"
    )
    assert [(step.kind, step.name or step.text, bool(step.excuse)) for step in steps_in(page)] == [
        ("file", "rain.toml", False),
        ("sh", "systemctl start x", True),
        ("sh", "curl URL \\\n  -d '#1'", False),
        ("python", "print(1)\n", False),
    ]
