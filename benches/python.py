"""Times the Python package against bare stepping and against a peer. See docs/performance.md.

Each ratio is the median of comparisons that are made in turns. The peer is `lattice/stepping.py` in
`SILLAGE_PEERS` or `../shared/peers`, and needs `mpe2`. The status is 1 if a target is missed.
"""

import argparse
import importlib.util
import os
import re
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sillage
from sillage.learning import Task, VectorEnv

TURNS = 5
PEERS = Path(os.environ.get("SILLAGE_PEERS", Path(__file__).parents[2] / "shared/peers"))

BUGS = {
    "bugs.toml": """
world = { size = [100, 100], boundary = "wrap" }
actors.bug = { spec = "bug.act", count = 1000 }
""",
    "bug.act": "input action = [0, 0]\nBug = move!(limit(action, 1)).tick.Bug",
}
BIRDS = {
    "birds.toml": BUGS["bugs.toml"],
    "bug.act": """
use flocking
input action = [0, 0]
Bug = near(bug, 5)?flock.move!(limit(action + 0.2 * alignment(flock), 1)).tick.Bug
      else move!(limit(action, 1)).tick.Bug
""",
}
# The peer's problem: three agents with inertia cover three landmarks, and keep out of each other's
# way. Each has five actions and observes 14 numbers, in episodes of 25 steps.
SPREAD = {
    "spread.toml": """
world = { dimensions = 2, dt = 0.1 }
run.ticks = 25
actors.agent = { spec = "agent.act", count = 3, radius = 0.15, region = { size = [2, 2] } }
actors.landmark = { count = 3, region = { size = [2, 2] } }
""",
    "agent.act": """
input action: 0..4 = 0
var nearest_mark = [0, 0]
var all_marks = [0, 0]
var farthest_mark = [0, 0]
var nearest_other = [0, 0]
var farthest_other = [0, 0]
var pay = 0.0
fn is(choice) = if action == choice then 1 else 0
Agent = near(landmark, 100)?marks.near(agent, 100)?others.
    set(nearest_mark: nearest(marks).offset,
        all_marks: sum(m.offset for m in marks),
        farthest_mark: argmax(m.distance for m in marks).offset,
        nearest_other: nearest(others).offset,
        farthest_other: argmax(o.distance for o in others).offset,
        pay: -nearest(marks).distance - count(o.distance < 0.31 for o in others)).
    move!(0.75 * velocity + 0.5 * [is(2) - is(1), is(4) - is(3)]).tick.Agent
""",
}
SEEN = "velocity position nearest_mark all_marks farthest_mark nearest_other farthest_other"
# The same bodies and actions with nothing to sense: each agent makes for a goal of its own.
GOALS = {
    "goals.toml": """
world = { dimensions = 2, dt = 0.1 }
run.ticks = 25
actors.agent = { spec = "agent.act", count = 3, region = { size = [2, 2] } }
""",
    "agent.act": """
input action: 0..4 = 0
var goal = [uniform(-1, 1), uniform(-1, 1)]
var pay = 0.0
fn is(choice) = if action == choice then 1 else 0
Agent = set(pay: -length(goal - position)).
    move!(0.75 * velocity + 0.5 * [is(2) - is(1), is(4) - is(3)]).tick.Agent
""",
}


class Bench:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.is_met = True

    def rate(self, work: Callable[[], object], times: int) -> float:
        """Calls a second."""
        start = self.clock()
        for _ in range(times):
            work()
        return times / (self.clock() - start)

    def compare(
        self, title: str, ours: Callable[[], float], theirs: Callable[[], float], least: float
    ) -> None:
        turns = [(ours(), theirs()) for _ in range(TURNS)]
        own, other = (statistics.median(side) for side in zip(*turns, strict=True))
        ratio = statistics.median(own / other for own, other in turns)
        verdict = "meets" if ratio >= least else "MISSES"
        print(f"{title}: {own:,.0f} against {other:,.0f}, ratio {ratio:.3g}, {verdict} {least}")
        self.is_met &= ratio >= least


def steering(bench: Bench, name: str, scene: dict[str, str], threads: int | None) -> None:
    sim = sillage.Simulation(scene, threads=threads)
    actions = np.random.default_rng(0).normal(size=(1000, 2))

    def steer() -> None:
        sim.get("bug", "position")
        sim.put("bug", "action", actions)
        sim.step()

    def bare() -> float:
        return 2000 * bench.rate(lambda: sim.advance(2000), 1)

    title = f"1,000 {name} on {threads or 'all'} threads, ticks/s with get and put, and bare"
    bench.compare(title, lambda: bench.rate(steer, 2000), bare, 0.5)


def resetting(bench: Bench, name: str, sim: sillage.Simulation) -> None:
    seeds = iter(range(sys.maxsize))

    def ticks() -> float:
        sim.advance(1)
        return 20_000 * bench.rate(lambda: sim.advance(20_000), 1)

    def resets() -> float:
        return bench.rate(lambda: sim.reset(next(seeds)), 2000)

    bench.compare(f"{name}, resets/s and ticks/s", resets, ticks, 1 / 20)


def many_worlds(bench: Bench, name: str, scene: dict[str, str], seen: str) -> None:
    script = PEERS / "lattice/stepping.py"
    if not script.exists() or not importlib.util.find_spec("mpe2"):
        print(f"256 worlds: skipped, for want of {script} or of mpe2")
        return
    worlds = VectorEnv(Task(scene, "agent", observe=seen.split(), reward="pay"), 256)
    worlds.reset(seed=0)
    plan = np.random.default_rng(0).integers(5, size=(26, 256, 3))

    def episode() -> None:
        # The last step only resets the worlds. Its time counts, and its agent-steps do not.
        for actions in plan:
            worlds.step(actions)

    def peer() -> float:
        command = [sys.executable, str(script), "--episodes", "40"]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return float(re.findall(r"rate=(\d+)", said)[0])

    title = f"256 worlds of 3 agents {name}, agent-steps/s, and MPE's"
    bench.compare(title, lambda: 25 * 256 * 3 * bench.rate(episode, 20), peer, 100)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def endurance(bench: Bench) -> None:
    sim = sillage.Simulation(SPREAD)
    peaks = []
    for episode in range(10_000):
        sim.reset(episode)
        for step in range(100):
            sim.get("agent", "position")
            sim.put("agent", "action", np.array([step % 5, 1, 2]))
            sim.step()
        if episode in {999, 9_999}:
            peaks.append(peak_megabytes())
    is_flat = peaks[1] - peaks[0] < 1
    print(
        f"peak MB after a tenth of a million steps and 10,000 resets, and after all: "
        f"{peaks[0]:.1f} and {peaks[1]:.1f}, {'flat' if is_flat else 'GROWS'}"
    )
    bench.is_met &= is_flat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="use CPU time, as on a busy machine")
    bench = Bench(time.process_time if parser.parse_args().cpu else time.perf_counter)
    # It goes first, since a higher peak of another part would hide any growth.
    endurance(bench)
    for threads in (1, None):
        steering(bench, "bugs", BUGS, threads)
        steering(bench, "birds", BIRDS, threads)
    resetting(bench, "3 agents and 3 landmarks", sillage.Simulation(SPREAD))
    fifty = sillage.Simulation(BUGS, set={"actors.bug.count": 50, "actors.bug.vars.action": [1, 0]})
    resetting(bench, "50 bugs", fifty)
    many_worlds(bench, "with goals", GOALS, "velocity position goal")
    many_worlds(bench, "that sense and collide", SPREAD, SEEN)
    return 0 if bench.is_met else 1


if __name__ == "__main__":
    sys.exit(main())
