"""Everything that users call, on a new home and on a year of autopilot."""

import sys
from pathlib import Path

# The Python client is a distribution of its own, which the checkout does not install.
sys.path.append(str(Path(__file__).parents[2] / "web" / "client"))
