"""What the three environments share."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sillage import _native
from sillage._errors import refusal, warn
from sillage._simulation import Simulation, Var
from sillage._values import StrPath, count, optional_count
from sillage.learning import _spaces
from sillage.learning._task import Task


class Step(NamedTuple):
    """Each array goes by world, and the first four then by slot."""

    observations: NDArray[np.float32]
    rewards: NDArray[np.float64]
    ids: NDArray[np.int64]
    alive: NDArray[np.bool_]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    seeds: NDArray[np.uint64]
    left_out: NDArray[np.uint64]


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def draw_seed(generator: np.random.Generator) -> int:
    """For an episode that is given none."""
    return int(generator.integers(2**62))


def known_mode(render_mode: str | None) -> str | None:
    """Refuses any mode but the one that there is."""
    if render_mode not in {None, "rgb_array"}:
        raise refusal(f"there is no render mode {render_mode!r}", 'give "rgb_array"')
    return render_mode


class Worlds:
    """Some worlds of a task, with the spaces of one agent."""

    def __init__(self, task: Task, worlds: int, threads: int | None, *, reuses_slots: bool) -> None:
        first = Simulation(task.scene, ticks=task.ticks, set=task.set, threads=threads)
        self._inner = _native.Worlds(
            first._inner,
            count(worlds, "num_envs"),
            (task.kind, _listed(task.observe), _listed(task.inputs), task.reward),
            optional_count(task.agents, "agents"),
            count(task.ticks_per_step, "ticks_per_step"),
            reuses_slots,
        )
        self._task = task
        self._warns_of_crowding = task.agents is None
        self.slots = self._inner.slots()
        observed = [Var(**fields) for fields in self._inner.observed()]
        inputs = [Var(**fields) for fields in self._inner.inputs()]
        for name in task.bounds.keys() - {part.name for part in observed + inputs}:
            raise refusal(f"`{name}` has bounds, and is neither observed nor an input", "check it")
        self.observation_space = _spaces.observation_space(
            observed, task.bounds, may_be_empty=reuses_slots and self.slots > 1
        )
        self.action_space = _spaces.action_space(inputs, task.bounds)
        self.action_width = sum(math.prod(part.shape) for part in inputs)

    def reset(self, seeds: Sequence[int]) -> Step:
        return self._watched(Step(*self._inner.reset([count(seed, "seed") for seed in seeds])))

    def step(self, rows: NDArray[Any]) -> Step:
        return self._watched(Step(*self._inner.step(rows)))

    def _watched(self, step: Step) -> Step:
        if self._warns_of_crowding and step.left_out.any():
            self._warns_of_crowding = False
            text = f"some `{self._task.kind}` get no actions, since the {self.slots} slots are used"
            warn([text + "; give the task more `agents`"])
        return step

    def copy_of(self, world: int) -> Simulation:
        return Simulation._around(self._inner.copy_of(count(world, "world")), 1)

    def record(self, world: int, folder: StrPath, force: bool) -> None:
        self._inner.record(count(world, "world"), Path(folder).absolute(), force)

    def close(self) -> None:
        self._inner.close()


class OneWorld:
    """The part of an environment that is about its one world."""

    _worlds: Worlds
    _is_over: bool = True
    render_mode: str | None

    def _expect_episode(self) -> None:
        if self._is_over:
            raise refusal("no episode is going on", "call `reset` first")

    def simulation(self) -> Simulation:
        """A copy of the world as it is now, to read or to draw."""
        return self._worlds.copy_of(0)

    def record(self, folder: StrPath, *, force: bool = False) -> None:
        """Writes the episode that `reset` has just begun as a run's folder, until it ends."""
        self._worlds.record(0, folder, force)

    def render(self) -> Any:
        """The world as an array of pixels, if the `render_mode` is "rgb_array"."""
        return self.simulation().picture() if self.render_mode else None

    def close(self) -> None:
        """Ends any recording."""
        self._worlds.close()
