"""PettingZoo's environment, in which each agent acts for itself."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from sillage._errors import refusal
from sillage._values import optional_count
from sillage.learning._spaces import as_rows
from sillage.learning._task import Task
from sillage.learning._worlds import OneWorld, Step, Worlds, draw_seed, known_mode

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Any]]


class ParallelEnv(OneWorld, pettingzoo.ParallelEnv[str, NDArray[np.float32], Any], EzPickle):
    """A task as PettingZoo's parallel environment.

    The agents are `KIND_0`, `KIND_1` and on, in the order of their births. One that dies is
    terminated, and a newborn joins `agents`. No name is used twice in an episode, so the task's
    `agents` must allow for all that are born in one. An agent's info has its actor's `id`.
    """

    metadata = {"name": "sillage", "render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, task: Task, *, render_mode: str | None = None) -> None:
        EzPickle.__init__(self, task, render_mode=render_mode)
        self.render_mode = known_mode(render_mode)
        self._worlds = worlds = Worlds(task, 1, 1, reuses_slots=False)
        self._generator = np.random.default_rng()
        self._slots = {f"{task.kind}_{slot}": slot for slot in range(worlds.slots)}
        self.possible_agents = list(self._slots)
        self.agents = []
        self.observation_spaces = dict.fromkeys(self._slots, worlds.observation_space)
        # A space holds a generator, and each agent's is seeded apart.
        self.action_spaces = {agent: copy.deepcopy(worlds.action_space) for agent in self._slots}

    def observation_space(self, agent: str) -> spaces.Space[NDArray[np.float32]]:
        """It is the same for every agent."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """It is alike for every agent."""
        return self.action_spaces[agent]

    def _present(self, step: Step) -> dict[str, int]:
        """The slot of each agent that is alive or has just died."""
        self._is_over = bool(step.terminated[0] or step.truncated[0])
        present = {self.possible_agents[it]: it for it in np.flatnonzero(step.ids >= 0).tolist()}
        living = [agent for agent, slot in present.items() if step.alive[0, slot]]
        self.agents = [] if self._is_over else living
        return present

    @staticmethod
    def _seen(step: Step, present: Mapping[str, int]) -> tuple[Observations, Infos]:
        observations = {agent: step.observations[0, slot] for agent, slot in present.items()}
        return observations, {agent: {"id": int(step.ids[0, it])} for agent, it in present.items()}

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Begins an episode. `seed` is the run's seed, and with none, one is drawn."""
        seed = optional_count(seed, "seed")
        if seed is not None:
            self._generator = np.random.default_rng(seed)
        step = self._worlds.reset([draw_seed(self._generator) if seed is None else seed])
        return self._seen(step, self._present(step))

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Writes each living agent's inputs, and runs the ticks of one step."""
        self._expect_episode()
        for agent in actions.keys() - self._slots.keys():
            raise refusal(f"there is no agent {agent!r}", "give an action for each of `agents`")
        rows = np.zeros((self._worlds.slots, self._worlds.action_width))
        for agent in self.agents:
            if agent not in actions:
                raise refusal(f"`{agent}` has no action", "give one for each of `agents`")
            rows[self._slots[agent]] = as_rows(actions[agent], self._worlds.action_space, ())
        step = self._worlds.step(rows)
        present = self._present(step)
        observations, infos = self._seen(step, present)
        rewards = {agent: float(step.rewards[0, slot]) for agent, slot in present.items()}
        has_ended = step.terminated[0] | ~step.alive[0]
        terminated = {agent: bool(has_ended[slot]) for agent, slot in present.items()}
        truncated = {agent: bool(step.truncated[0]) and not terminated[agent] for agent in present}
        return observations, rewards, terminated, truncated, infos
