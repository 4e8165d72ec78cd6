"""Environments for reinforcement learning, from any scene that has an `input`.

They need Gymnasium and PettingZoo, which the package's extra `learning` installs.

A `Task` names the agents, what they observe and their reward. `Env` is Gymnasium's environment,
`VectorEnv` steps many of those on all cores in one call, and `ParallelEnv` is PettingZoo's.
"""

try:
    from sillage.learning._gymnasium import Env, VectorEnv
    from sillage.learning._pettingzoo import ParallelEnv
except ModuleNotFoundError as error:
    error.add_note("sillage.learning needs: pip install gymnasium pettingzoo")
    raise
from sillage.learning._task import Task

__all__ = ["Env", "ParallelEnv", "Task", "VectorEnv"]
