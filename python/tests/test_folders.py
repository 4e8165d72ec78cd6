"""Steered runs in folders, and `check`, `test` and `sweep`."""

import html
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import BUGS, command, save, steer

import sillage
from sillage import Run, Simulation


def meddle(sim: Simulation, until: int) -> None:
    while sim.now < until:
        if sim.now == 4:
            sim.set({"params.pace": 0.5})
            sim.add("bug", 2)
        if sim.now == 9:
            sim.place("bug", region={"at": [9, 9], "radius": 4})
        steer(sim, 1)


def test_a_run_opens_as_frames_and_is_the_commands() -> None:
    run = sillage.run(save(BUGS), "ours", seed=4)
    command("run", "bugs.toml", "--seed=4", "--out=theirs")
    theirs = Run("theirs")
    assert run.tables == theirs.tables == ["trajectories", "events", "metrics", "ledgers", "final"]
    for name in run.tables:
        pd.testing.assert_frame_equal(run.table(name), theirs.table(name))
    assert Path("ours/picture.png").read_bytes() == Path("theirs/picture.png").read_bytes()
    last = Simulation.open("theirs").table()
    assert np.array_equal(run.table("final")[["x", "y"]], last[["x", "y"]])
    with pytest.raises(sillage.InputError, match="holds results already"):
        sillage.run("bugs.toml", "ours")
    with pytest.raises(sillage.InputError, match="choose from `trajectories`"):
        run.table("nothing")


def test_a_steered_run_replays_to_the_same_bits() -> None:
    sim = Simulation(BUGS)
    sim.reset(6)
    with sim.record("run"):
        meddle(sim, 20)
        scent = sim.field("musk")
        meddle(sim, 40)
        sim.put("bug", "action", [1, 1])
    run = Run("run")
    run.export("musk.npy", at=20)
    assert np.array_equal(np.load("musk.npy"), scent)
    assert Simulation.open("run").state_hash == sim.state_hash
    assert run.table("events")["id"].tolist() == [20, 21]
    assert run.table("metrics")["tick"].tolist() == list(range(41))

    page = run._repr_html_()
    assert page and page.count("<") == 2 and "<canvas" in html.unescape(page)

    forked = command("fork", "run", "--ticks=50", "--set=params.pace=2.0", "--out=fork")[1]
    sim.set({"params.pace": 2.0})
    sim.advance(5)
    scent = sim.field("musk")
    sim.advance(5)
    assert forked["state_hash"] == sim.state_hash
    Path("fork/checkpoints/0000000040.checkpoint").unlink()
    Run("fork").export("musk.npy", at=45)
    assert np.array_equal(np.load("musk.npy"), scent)


KILLED = """
import os, signal, sillage
from support import BUGS
from test_folders import meddle
sim = sillage.Simulation(BUGS, set={"run.checkpoint_every": 4}).record("run")
meddle(sim, 11)
"""


@pytest.mark.parametrize("end", ["os.kill(os.getpid(), signal.SIGKILL)", "pass"])
@pytest.mark.parametrize("by_command", [False, True])
def test_a_run_that_was_not_closed_resumes_to_the_bits_and_tables_of_an_unbroken_one(
    end: str, by_command: bool
) -> None:
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    done = subprocess.run([sys.executable, "-c", KILLED + end], env=environment, check=False)
    assert done.returncode == (0 if end == "pass" else -signal.SIGKILL)
    with pytest.warns(sillage.SceneWarning, match="only what it had saved"):
        Run("run")

    def finish(sim: Simulation) -> str:
        sim.advance(11 - sim.now)
        meddle(sim, 11 if by_command else 30)
        sim.run()
        sim.close()
        return sim.state_hash

    unbroken = Simulation(BUGS).record("unbroken")
    meddle(unbroken, 11)
    found = (
        command("resume", "run")[1]["state_hash"]
        if by_command
        else finish(Simulation.resume("run"))
    )
    assert found == finish(unbroken)
    for name in ("trajectories", "events", "metrics", "final"):
        pd.testing.assert_frame_equal(Run("run").table(name), Run("unbroken").table(name))
    assert Path("run/edits.log").read_bytes() == Path("unbroken/edits.log").read_bytes()


def test_a_recording_begins_at_the_start_and_cannot_be_reset() -> None:
    sim = Simulation(BUGS)
    sim.step()
    with pytest.raises(sillage.InputError, match="as it was loaded"):
        sim.record("run")
    sim.reset()
    with pytest.raises(sillage.InputError, match="cannot be reset"), sim.record("run"):
        sim.step()
        sim.reset()
    assert command("resume", "run")[1]["ticks"] == 30


def test_check_takes_an_input_as_unknown() -> None:
    spec = """
        input gear: 0..3 = 0
        Car = when (gear == 3) die!.0 else move!([gear, 0]).tick.Car
        assert "in range" always (gear <= 3)
        assert "lives" never die!
    """
    report = sillage.check({"car.act": spec})
    assert [it["verdict"] for it in report["assertions"]] == ["proved", "depends"]
    assert report["holds"] is None and not report and "depends" in repr(report)
    assert report == command("check", save({"car.act": spec}))[1]
    assert sillage.check({"car.act": spec.replace("input", "var")})


def test_test_gives_the_seed_and_the_tick_that_fail() -> None:
    assert sillage.test(BUGS, seeds=2, ticks=3)
    report = sillage.test(BUGS, seed=7, set={"expect.always": ["now < 2"]})
    assert not report and (report["seed"], report["tick"]) == (7, 2)
    with pytest.raises(sillage.InputError, match="seeds"):
        sillage.test(BUGS, seeds=0)


def test_a_sweep_takes_points_in_any_form_and_gives_the_runs_of_simulations() -> None:
    scene = save(BUGS)
    frame = pd.DataFrame({"pace": [0.1 + 0.2, 1.5, 1e-7], "actors.bug.count": [3, 1, 2]})
    fixed = {"actors.bug.vars.action": [1, 0]}
    expected = []
    for pace, count in frame.itertuples(index=False):
        for seed in (1, 2):
            changes = fixed | {"params.pace": pace, "actors.bug.count": count}
            sim = Simulation(scene, seed=seed, set=changes)
            sim.advance(4)
            expected.append(sim.state_hash)
    frame.to_csv("points.csv")
    for points in (
        frame,
        frame.to_dict("list"),
        frame.to_dict("records"),
        frame.to_numpy(),
        "points.csv",
    ):
        keys = list(frame.columns) if isinstance(points, np.ndarray) else None
        results = sillage.sweep(scene, points, keys=keys, replicates=2, ticks=4, set=fixed)
        assert results["state_hash"].tolist() == expected
        assert results["params.pace"].tolist()[::2] == frame["pace"].tolist()

    vary: dict[str, list[object]] = {
        "actors.bug.at": [[1, 2], [3, 4]],
        "world.boundary": ["wall", "wrap"],
    }
    results = sillage.sweep(BUGS, vary=vary, ticks=0, out="sweep")
    assert results["centre.x"].tolist() == [1, 1, 3, 3]
    pd.testing.assert_frame_equal(Run("sweep").table("results"), results)


@pytest.mark.parametrize(
    ("points", "words"),
    [
        (np.ones((2, 2)), "2 columns, and 0 keys"),
        ({"pace": [1.0, np.nan]}, "point 1 has no value for `pace`"),
        ({"pase": [1.0]}, "did you mean `pace`"),
        ({"pace": []}, "no points"),
    ],
)
def test_a_sweep_refuses_bad_points(points: object, words: str) -> None:
    with pytest.raises(sillage.InputError, match=words):
        sillage.sweep(BUGS, points)
