"""Gymnasium's environments, in which one learner acts for all the agents of a world."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sillage._errors import refusal
from sillage._simulation import Simulation
from sillage._values import StrPath, count, optional_count
from sillage.learning._spaces import as_rows
from sillage.learning._task import Task
from sillage.learning._worlds import OneWorld, Step, Worlds, draw_seed, known_mode

Observation = NDArray[np.float32]
Info = dict[str, Any]
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 20}


def _of_all(space: spaces.Space[Any], slots: int) -> spaces.Space[Any]:
    return space if slots == 1 else batch_space(space, slots)


def _agents_axis(slots: int) -> tuple[int, ...]:
    return () if slots == 1 else (slots,)


def _info(step: Step) -> dict[str, NDArray[Any]]:
    return {"rewards": step.rewards, "ids": step.ids, "alive": step.alive, "seed": step.seeds}


class Env(OneWorld, gymnasium.Env[Observation, Any], EzPickle):
    """A task as Gymnasium's environment.

    With one slot for agents, an observation and an action are that agent's. With more, they have
    a first axis for the slots, and the reward is the sum. An empty slot is observed as zeros, and a
    newborn may take the slot of one that died earlier.

    The info has the episode's `seed`, and for each slot `rewards`, `ids` and `alive`.
    """

    metadata = _METADATA

    def __init__(self, task: Task, *, render_mode: str | None = None) -> None:
        EzPickle.__init__(self, task, render_mode=render_mode)
        self.render_mode = known_mode(render_mode)
        self._worlds = worlds = Worlds(task, 1, 1, reuses_slots=True)
        self.observation_space = _of_all(worlds.observation_space, worlds.slots)
        self.action_space = _of_all(worlds.action_space, worlds.slots)

    def _seen(self, step: Step) -> tuple[Observation, Info]:
        self._is_over = bool(step.terminated[0] or step.truncated[0])
        observation = step.observations.reshape(*_agents_axis(self._worlds.slots), -1)
        return observation, {key: values[0] for key, values in _info(step).items()}

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Begins an episode. `seed` is the run's seed, and with none, one is drawn."""
        seed = optional_count(seed, "seed")
        super().reset(seed=seed)
        return self._seen(self._worlds.reset([draw_seed(self.np_random) if seed is None else seed]))

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Writes the inputs, and runs the ticks of one step."""
        self._expect_episode()
        worlds = self._worlds
        step = worlds.step(as_rows(action, worlds.action_space, _agents_axis(worlds.slots)))
        observation, info = self._seen(step)
        ends = bool(step.terminated[0]), bool(step.truncated[0])
        return observation, float(step.rewards.sum()), *ends, info


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Any, NDArray[Any]], EzPickle):
    """Many of `Env`, stepped on all cores in one call. No result depends on the cores.

    The step after an episode's last takes no action in that world, and begins its next episode.
    """

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        task: Task,
        num_envs: int,
        *,
        threads: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        EzPickle.__init__(self, task, num_envs, threads=threads, render_mode=render_mode)
        self.render_mode = known_mode(render_mode)
        self._worlds = worlds = Worlds(task, num_envs, threads, reuses_slots=True)
        self.num_envs = int(num_envs)
        self.single_observation_space = _of_all(worlds.observation_space, worlds.slots)
        self.single_action_space = _of_all(worlds.action_space, worlds.slots)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._leading = (self.num_envs, *_agents_axis(worlds.slots))

    def _seen(self, step: Step) -> tuple[Observation, Info]:
        info = _info(step)
        # Gymnasium marks the worlds that have each key.
        info |= {f"_{key}": np.ones(self.num_envs, bool) for key in info}
        return step.observations.reshape(*self._leading, -1), info

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Begins an episode in each world. Their seeds count up from `seed`, or it lists them."""
        if options and "reset_mask" in options:
            raise refusal("the worlds cannot be reset apart", "each begins anew when it has ended")
        if seed is None:
            seed = [draw_seed(self.np_random) for _ in range(self.num_envs)]
        elif not isinstance(seed, Sequence | np.ndarray):
            first = count(seed, "seed")
            super().reset(seed=first)
            seed = range(first, first + self.num_envs)
        return self._seen(self._worlds.reset(seed))

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        """Writes the inputs of every world, and runs the ticks of one step."""
        step = self._worlds.step(as_rows(actions, self._worlds.action_space, self._leading))
        observations, info = self._seen(step)
        return observations, step.rewards.sum(axis=1), step.terminated, step.truncated, info

    def simulation(self, world: int) -> Simulation:
        """A copy of one world as it is now, to read or to draw."""
        return self._worlds.copy_of(world)

    def record(self, world: int, folder: StrPath, *, force: bool = False) -> None:
        """Writes the episode that a world has just begun as a run's folder, until it ends."""
        self._worlds.record(world, folder, force)

    def render(self) -> Any:
        """Each world as an array of pixels, if the `render_mode` is "rgb_array"."""
        if not self.render_mode:
            return None
        return tuple(self.simulation(world).picture() for world in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        """Ends any recording."""
        self._worlds.close()
