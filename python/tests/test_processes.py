"""Threads, signals and other processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from support import BUGS, COMMANDS, save

import sillage
from sillage import Simulation

FOREVER = 2**31 - 1
# So many that a tick is shared among the threads.
CROWD = {"actors.bug.count": 3000}
COUNTER = """
var a: 0..9999 = 0
var b: 0..9999 = 0
Count = set(a: (a + 1) % 10000).tick.Count + set(b: (b + 1) % 10000).tick.Count
"""
inherited: list[Simulation] = []


def interrupt(work: Callable[[], object]) -> None:
    threads = len(os.listdir("/proc/self/task")) if sys.platform == "linux" else None
    # The timer's thread can only run if the work has let go of the GIL.
    timer = threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        work()
    timer.join()
    deadline = time.monotonic() + 30
    while threads and len(os.listdir("/proc/self/task")) > threads:
        assert time.monotonic() < deadline, "the work goes on in the background"
        time.sleep(0.01)


def test_ctrl_c_stops_between_ticks_and_the_run_can_go_on() -> None:
    sim = Simulation(BUGS)
    interrupt(lambda: sim.advance(FOREVER))
    sim.step()
    unbroken = Simulation(BUGS)
    unbroken.advance(sim.now)
    assert sim.state_hash == unbroken.state_hash


@pytest.mark.parametrize(
    "work",
    [
        lambda: Simulation(BUGS, set={"run.warmup": FOREVER}),
        lambda: sillage.test(BUGS, ticks=FOREVER, seeds=100_000),
        lambda: sillage.check({"count.act": COUNTER}, max_states=100_000_000),
    ],
)
def test_ctrl_c_ends_other_long_work(work: Callable[[], object]) -> None:
    interrupt(work)


def test_an_interrupted_sweep_keeps_no_half_run() -> None:
    interrupt(lambda: sillage.sweep(BUGS, vary={"pace": [1.0, 2.0]}, ticks=FOREVER, out="sweep"))
    assert Path("sweep/manifest.json").exists() and not list(Path("sweep").glob("*/*.journal"))


def test_ctrl_c_stops_the_command_with_a_checkpoint() -> None:
    arguments = ["run", save(BUGS), f"--ticks={FOREVER}", "--set=run.checkpoint_every=50"]
    with subprocess.Popen([COMMANDS[0], *arguments, "--out=run"]) as child:
        while not list(Path("run").glob("checkpoints/*.checkpoint")):
            assert child.poll() is None
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == -signal.SIGINT
    with pytest.warns(sillage.SceneWarning, match="stopped"):
        assert Simulation.open("run").now >= 50


def hash_after_three(sim: Simulation | None) -> str:
    sim = sim or inherited[0]
    sim.advance(3)
    return sim.state_hash


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_multiprocessing_gives_the_same_bits(method: str) -> None:
    sim = Simulation(BUGS, set=CROWD, threads=2)
    sim.advance(2)
    inherited[:] = [sim]
    with multiprocessing.get_context(method).Pool(1) as pool:
        given = [sim, None] if method == "fork" else [sim]
        hashes = pool.map_async(hash_after_three, given).get(120)
        with pytest.raises(sillage.InputError, match="nothing.toml"):
            pool.apply_async(Simulation, ["nothing.toml"]).get(120)
    assert set(hashes) == {hash_after_three(sim)}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_leaves_a_recording_alone() -> None:
    with Simulation(BUGS).record("run") as sim:
        inherited[:] = [sim]
        with (
            multiprocessing.get_context("fork").Pool(1) as pool,
            pytest.raises(sillage.InputError, match="another process is recording"),
        ):
            pool.apply_async(hash_after_three, [None]).get(120)
        sim.advance(2)
    assert sillage.Run("run").table("metrics")["tick"].tolist() == [0, 1, 2]


def test_a_deep_spec_runs_on_a_thread_with_a_small_stack() -> None:
    spec = f"param pace = 1.0\nvar n = 1.0\nBug = set(n: {'abs(' * 90}n + pace{')' * 90}).tick.Bug"
    sim = Simulation(BUGS | {"bug.act": spec}, threads=1)

    def work() -> None:
        sim.set({"params.pace": 2.0})
        sim.step()

    usual = threading.stack_size(64 << 10)
    try:
        thread = threading.Thread(target=work)
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert set(sim.get("bug", "n")) == {3}
