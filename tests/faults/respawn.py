"""Runs a home's planner again as soon as it dies. A supervisor would wait longer each time."""

import importlib
import os

from scripts.runtime.daemon import run_process
from shared.collider.board import Board
from shared.collider.engines import load_engine
from shared.collider.maps import empty_board
from shared.collider.rc1.ethereum import accounts
from shared.config.home import Home
from shared.config.loader import load_settings

if __name__ == "__main__":
    importlib.import_module("agents.planner.agent")
    accounts()
    load_engine(None).run(Board.read(empty_board("Orchard")))
    home = Home.find()
    while planner := os.fork():
        if not os.WIFSIGNALED(os.waitpid(planner, 0)[1]):
            raise SystemExit("The planner ended by itself.")
    run_process("planner", home, load_settings(home), supervised=False)
