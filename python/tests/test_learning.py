"""The environments."""

import dataclasses
import pickle
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv
from pettingzoo.test.parallel_test import parallel_api_test
from pettingzoo.test.seed_test import parallel_seed_test
from support import BUGS, CELLS

import sillage
from sillage.learning import Env, ParallelEnv, Task, VectorEnv

# PettingZoo's tests warn if an episode ends before every possible agent has been born.
pytestmark = pytest.mark.filterwarnings("ignore:No agents present")

SWARM = Task(BUGS, "bug", observe=["position", "action", "centre"], reward="gap", ticks=6)
COLONY = Task(CELLS, "cell", observe=["id", "age", "living"], reward="pay", agents=5)
MIXED_SPEC = """
param pace = 1.0
input turn = 0.0
input rests = false
Bug = move!(if rests then [0, 0] else pace * rotate(heading, turn)).tick.Bug
"""
MIXED = Task(BUGS | {"bug.act": MIXED_SPEC}, "bug", observe="heading", reward="gap", agents=2)
TASKS = [
    SWARM,
    COLONY,
    MIXED,
    *(dataclasses.replace(it, agents=1) for it in (SWARM, COLONY, MIXED)),
]


@pytest.mark.parametrize("task", TASKS)
def test_gymnasiums_own_check_passes(task: Task) -> None:
    spec = gymnasium.envs.registration.EnvSpec(
        "Scene-v0", "sillage.learning:Env", kwargs={"task": task}
    )
    check_env(gymnasium.make(spec).unwrapped)


@pytest.mark.parametrize("task", TASKS)
def test_pettingzoos_own_checks_pass(task: Task) -> None:
    parallel_api_test(ParallelEnv(task), num_cycles=50)
    parallel_seed_test(lambda: ParallelEnv(task))  # type: ignore[no-untyped-call]


def test_an_episode_is_the_run_of_its_seed() -> None:
    env, sim = pickle.loads(pickle.dumps(Env(SWARM))), sillage.Simulation(BUGS, seed=9)
    env.reset(seed=9)
    env.record("episode")
    for tick in range(6):
        action = env.action_space.sample()
        observation, reward, terminated, truncated, _ = env.step(action)
        sim.put("bug", "action", action)
        sim.step()
        expected = [sim.get("bug", "position"), action, np.tile(sim.metric("centre"), (20, 1))]
        assert np.array_equal(observation, np.hstack(expected).astype(np.float32))
        assert reward == pytest.approx(20 * sim.metric("gap"))
        assert (terminated, truncated) == (False, tick == 5)
    assert env.simulation().state_hash == sim.state_hash
    assert sillage.Simulation.open("episode").state_hash == sim.state_hash
    assert "<canvas" in sillage.Run("episode").page()
    with pytest.raises(sillage.InputError, match="reset"):
        env.step(action)


def test_agents_are_born_and_die() -> None:
    env = ParallelEnv(COLONY)
    env.reset(seed=1)
    seen, rewards, terminated, _, infos = env.step({"cell_0": 1, "cell_1": 2, "cell_2": 0})
    assert rewards == {"cell_0": 1, "cell_1": 12, "cell_2": 20, "cell_3": 0}
    assert [agent for agent in terminated if terminated[agent]] == ["cell_0"]
    assert seen["cell_0"].tolist() == [0, 1, 3] and seen["cell_3"].tolist() == [3, 0, 3]
    assert env.agents == ["cell_1", "cell_2", "cell_3"] and infos["cell_3"] == {"id": 3}
    _, rewards, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, 1))
    assert rewards == {"cell_1": 11, "cell_2": 21, "cell_3": 31} and env.agents == []
    assert all(terminated.values()) and not any(truncated.values())


def test_a_newborn_takes_a_slot_that_fell_free_in_an_earlier_step() -> None:
    env = Env(dataclasses.replace(COLONY, agents=3, ticks_per_step=2))
    env.reset(seed=1)
    observation, reward, _, _, info = env.step([0, 1, 2])
    assert info["ids"].tolist() == [0, 1, 2] and info["alive"].tolist() == [True, False, True]
    assert info["rewards"].tolist() == [0, 11, 44] and reward == 55
    assert observation[:, 1].tolist() == [2, 1, 2]
    observation, _, _, _, info = env.step([0, np.nan, 0])
    assert info["ids"].tolist() == [0, 3, 2] and info["alive"].all()
    assert observation[1].tolist() == [3, 3, 4]


def test_too_many_births_for_the_default_slots_give_a_warning() -> None:
    env = Env(dataclasses.replace(COLONY, agents=None))
    env.reset(seed=1)
    for _ in range(3):
        env.step(np.full(28, 2))
    with pytest.warns(sillage.SceneWarning, match="more `agents`"):
        env.step(np.full(28, 2))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("threads", [1, 2])
def test_a_vector_of_worlds_is_so_many_single_ones(task: Task, threads: int) -> None:
    worlds, singles = VectorEnv(task, 9, threads=threads), SyncVectorEnv([lambda: Env(task)] * 9)
    assert worlds.action_space == singles.action_space
    assert worlds.observation_space == singles.observation_space
    assert np.array_equal(worlds.reset(seed=3)[0], singles.reset(seed=3)[0])
    worlds.action_space.seed(0)
    ended = np.zeros(9, bool)
    episodes = 0
    for _ in range(32):
        actions = worlds.action_space.sample()
        ours, theirs = worlds.step(actions), singles.step(actions)
        assert ours[0] in worlds.observation_space
        # Each draws the next episode's seed in its own way.
        for world in np.flatnonzero(ended):
            theirs[0][world] = singles.envs[world].reset(seed=int(ours[4]["seed"][world]))[0]
        assert all(map(np.array_equal, ours[:4], theirs[:4]))
        ended = ours[2] | ours[3]
        episodes += ended.sum()
    assert episodes >= 9 and len(set(ours[4]["seed"])) == 9


def test_a_wrong_action_changes_no_world() -> None:
    worlds = VectorEnv(COLONY, 4)
    worlds.reset(seed=0)
    actions = np.zeros((4, 5))
    actions[3, 2] = 3
    with pytest.raises(sillage.InputError, match="agent 2 in world 3 cannot be 3"):
        worlds.step(actions)
    with pytest.raises(sillage.InputError, match=r"shape \(4, 5\), and is given \(5, 4\)"):
        worlds.step(actions.T)
    assert [worlds.simulation(world).now for world in range(4)] == [0] * 4


def test_the_spaces_follow_the_inputs() -> None:
    bounded = dataclasses.replace(MIXED, agents=1, bounds={"turn": (-0.5, 2), "heading": (-1, 1)})
    env = Env(bounded)
    assert env.observation_space == spaces.Box(-1, 1, (2,))
    assert env.action_space == spaces.Dict(turn=spaces.Box(-0.5, 2), rests=spaces.Discrete(2))
    assert Env(dataclasses.replace(MIXED, inputs="rests")).action_space == spaces.MultiDiscrete(
        [2, 2]
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"observe": ["aeg"]}, "did you mean `age`"),
        ({"reward": "position"}, "not one number"),
        ({"inputs": ["age"]}, "not an input"),
        ({"agents": 0}, "at least one agent"),
        ({"agents": 2**60}, "at most"),
        ({"ticks_per_step": 0}, "cannot take 0 ticks"),
        ({"bounds": {"fate": (0, 9)}}, "no bounds of `fate`"),
        ({"bounds": {"luck": (0, 1)}}, "neither observed nor an input"),
    ],
)
def test_a_wrong_task_is_refused(change: dict[str, Any], words: str) -> None:
    with pytest.raises(sillage.InputError, match=words):
        Env(dataclasses.replace(COLONY, **change))
