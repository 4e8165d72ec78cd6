"""Sillage, a behavioural simulator: step it, steer it, fit it and learn in it.

Start at `Simulation`. `run`, `check`, `test` and `sweep` do what the commands of those names do, and
give data. `Run` opens a run's folder. The environments for Gymnasium and PettingZoo are in
`sillage.learning`.
"""

from sillage._commands import Report, check, sweep, test
from sillage._errors import Error, Fault, InputError, Problem, SceneWarning
from sillage._folders import Run
from sillage._native import VERSION as __version__
from sillage._simulation import Simulation, Var, run

__all__ = [
    "Error",
    "Fault",
    "InputError",
    "Problem",
    "Report",
    "Run",
    "SceneWarning",
    "Simulation",
    "Var",
    "__version__",
    "check",
    "run",
    "sweep",
    "test",
]
