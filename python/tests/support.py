"""Scenes that several tests use, and the command."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

import sillage

TREE = Path(__file__).parents[2]
COMMANDS = [str(Path(sys.executable).with_name("sillage"))]
COMMANDS += filter(None, [os.environ.get("SILLAGE")])

BUGS = {
    "bugs.toml": """
params.pace = 1.0
world.size = [40, 40]
run.ticks = 30
record.every = 1
scents.musk = { diffusivity = 0.2 }
sources = [{ scent = "musk", carried_by = "bug", rate = 1 }]
actors.bug = { spec = "bug.act", count = 20, params.pace = "pace" }
metrics.gap = "mean(length(b.position - [20, 20]) for b in bug)"
metrics.centre = "mean(b.position for b in bug)"
""",
    "bug.act": """
param pace = 1.0
input action = [0, 0]
Bug = move!(pace * limit(action, 1) + 0.1 * random_direction()).tick.Bug
""",
}

# An action of 1 is to die, and one of 2 to give birth.
CELLS = {
    "cells.toml": """
world.size = [30, 30]
run.ticks = 12
actors.cell = { spec = "cell.act", count = 3 }
metrics.living = "count(cell)"
""",
    "cell.act": """
input fate: 0..2 = 0
var age = 0
var pay = 0.0
Cell = set(age: age + 1, pay: 10 * id + fate).Act
Act = when (fate == 1) die!.0 else when (fate == 2) spawn!(cell).tick.Cell else tick.Cell
""",
}


def save(files: dict[str, str]) -> str:
    """Gives the first one's name."""
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    return next(iter(files))


def command(*arguments: str, program: str = COMMANDS[0]) -> tuple[int, Any, str]:
    """Its status, its JSON and its complaints."""
    done = subprocess.run(
        [program, *arguments, "--json"], capture_output=True, text=True, timeout=120, check=False
    )
    return done.returncode, json.loads(done.stdout or "null"), done.stderr


def steer(sim: sillage.Simulation, ticks: int) -> None:
    """Sends the bugs round the middle."""
    for _ in range(ticks):
        x, y = (sim.get("bug", "position") - 20).T
        sim.put("bug", "action", np.stack([-y, x], axis=1))
        sim.step()
