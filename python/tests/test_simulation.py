"""Loading, stepping, reading, changing and copying."""

import copy
import os
import pickle
import runpy
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import BUGS, COMMANDS, TREE, command, save, steer

import sillage
from sillage import Simulation

ZOO = {
    "zoo.toml": """
world.size = [6, 4, 3]
layers.wet.initial = "position.x > 3"
layers.depth.initial = "floor(position.x) + 10 * floor(position.y) + 100 * floor(position.z)"
links.knows = {}
actors.cat = { spec = "pet.act", count = 2, tags = ["pet"], radius = 0.25 }
actors.stone.count = 1
actors.dog = { spec = "pet.act", count = 2, tags = ["pet"] }
metrics.sizes = "histogram(0, 1, 2, p.radius for p in pet)"
metrics.share = "1 / count(p.asleep for p in pet)"
""",
    "pet.act": """
enum Mood = {calm, angry}
param whim = uniform(0, 1)
input mood = calm
input asleep = false
input gear: -1..3 = 0
input gain = 0.0
input steps = 0
input weights = array(0.0, 0.0, 0.0)
input way = array([0, 0, 0], [0, 0, 0])
input friend = nobody
var score = 0.0
Pet = set(score: gain * sum(weights) + gear + steps + way[1].z + whim * 0
    + (if mood == angry then 100 else 0) + (if not asleep then 0 else 1000)).Greet
Greet = when (alive(friend)) link!(knows, friend).tick.Pet else tick.Pet
""",
}


@pytest.mark.parametrize("program", COMMANDS)
@pytest.mark.parametrize("scene", ["wolf-sheep", "gray-scott", "flocking"])
def test_python_and_the_command_give_one_hash(program: str, scene: str) -> None:
    path = TREE / f"scenes/{scene}.toml"
    sim = Simulation(path, seed=5, set={"world.dt": 0.5})
    for _ in range(6):
        sim.step()
    sim.advance(6)
    options = ["--seed=5", "--ticks=12", "--set=world.dt=0.5", "--no-picture"]
    _, said, complaints = command("run", str(path), *options, program=program)
    assert sim.state_hash == said["state_hash"], complaints
    assert sim.summary()["metrics"] == said["metrics"]


def test_the_package_has_the_commands_version() -> None:
    said = subprocess.run([COMMANDS[0], "--version"], capture_output=True, text=True, check=True)
    assert said.stdout.split() == ["sillage", sillage.__version__]


def test_the_reference_script_works_as_written() -> None:
    folder = Path(os.environ.get("SILLAGE_SHARED", TREE.parent / "shared"), "language")
    if not folder.exists():
        pytest.skip(f"{folder} is not there")
    shutil.copy(folder / "spots.toml", ".")
    spots = runpy.run_path(str(folder / "steered.py"))["spots"]
    said = command("run", "spots.toml", "--ticks=100", "--set=params.feed=0.04")[1]
    assert spots.state_hash == said["state_hash"]


def test_each_type_of_input_reaches_the_spec_and_reads_back() -> None:
    zoo = Simulation(ZOO)
    given = {
        "mood": ["angry", "calm", "calm", "angry"],
        "asleep": [False, True, False, False],
        "gear": [-1, 0, 3, 2],
        "gain": [0.5, 1.0, 2.0, 0.0],
        "steps": [0, 0, 7, 0],
        "weights": np.arange(12.0).reshape(3, 4).T.tolist(),
        "way": np.arange(24.0).reshape(4, 2, 3).tolist(),
        "friend": [4, -1, -1, 2],
    }
    for name, values in given.items():
        zoo.put("pet", name, np.asfortranarray(np.array(values)))
    zoo.step()
    assert zoo.get("pet", "id").tolist() == [0, 1, 3, 4]
    assert {name: zoo.get("pet", name).tolist() for name in given} == given
    assert zoo.get("pet", "score").tolist() == [110, 1026, 63, 125]
    assert zoo.links("knows").tolist() == [[0, 4], [2, 4]]
    assert zoo.get("pet", "kind").tolist() == ["cat", "cat", "dog", "dog"]
    assert zoo.get("dog", "state").tolist() == ["Pet", "Pet"]
    assert len(set(zoo.get("pet", "whim"))) == 4
    assert zoo.vars("cat")["gear"] == sillage.Var("gear", (), True, (-1, 3), True)

    zoo.put("pet", "gain", 9)
    zoo.put("pet", "gain", pd.Series([4.0, 1.0]), ids=[4, 1])
    assert zoo.get("pet", "gain").tolist() == [9, 1, 9, 4]


def test_fields_tables_and_metrics_are_arrays_and_frames() -> None:
    zoo = Simulation(ZOO)
    x, y, z = np.indices((6, 4, 3))
    assert np.array_equal(zoo.field("depth"), x + 10 * y + 100 * z)
    assert zoo.field("wet").dtype == bool and np.array_equal(zoo.field("wet"), x >= 3)
    assert zoo.field_axes("wet")[2].tolist() == [0.5, 1.5, 2.5]
    assert zoo.metric("sizes").tolist() == [4, 0] and zoo.metrics()["share"] is None
    table = zoo.table()
    assert table["kind"].tolist() == ["cat", "cat", "stone", "dog", "dog"]
    assert table["gain"].isna().tolist() == [False, False, True, False, False]
    assert np.array_equal(zoo.table("pet")[["x", "y", "z"]], zoo.get("pet", "position"))
    assert list(zoo.measure(0)) == ["sizes[0]", "sizes[1]", "share"]

    bugs = Simulation(BUGS)
    series = bugs.measure(every=7)
    assert series.index.tolist() == [0, 7, 14, 21, 28, 30]
    assert series.iloc[-1][["centre.x", "centre.y"]].tolist() == bugs.metric("centre").tolist()
    assert bugs.field("musk").sum() == pytest.approx(20 * 30, rel=1e-4)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda it: it.put("pet", "gain", [1, 2, 3]),
            r"needs the shape \(4,\), and is given \(3,\)",
        ),
        (lambda it: it.put("pet", "weights", np.ones((3, 4))), r"shape \(4, 3\)"),
        (lambda it: it.put("pet", "gain", [1, 2, np.nan, 4]), "dog 3 cannot be NaN"),
        (lambda it: it.put("pet", "gain", np.inf), "cannot be inf"),
        (lambda it: it.put("pet", "gain", [1, None, 3, 4]), "type object"),
        (lambda it: it.put("pet", "gain", [1j] * 4), "type complex"),
        (lambda it: it.put("pet", "gain", np.ma.masked_less([1.0, 2, 3, 4], 2)), "masked"),
        (lambda it: it.put("pet", "weights", [[1], [1, 2]]), "no array"),
        (lambda it: it.put("pet", "gain", "1.5"), "is given text"),
        (lambda it: it.put("pet", "gain", True), "is given booleans"),
        (lambda it: it.put("pet", "gear", [0, 0, 0, 4]), "from -1 to 3"),
        (lambda it: it.put("pet", "steps", 0.5), "input steps = 0.0"),
        (lambda it: it.put("pet", "steps", 2**40), "32 bits"),
        (lambda it: it.put("pet", "mood", "angri"), "did you mean `angry`"),
        (lambda it: it.put("pet", "friend", 9), "living actor"),
        (lambda it: it.put("pet", "score", 1), "not an input"),
        (lambda it: it.put("pet", "position", [1, 1, 1]), "not an input"),
        (lambda it: it.put("pet", "gian", 1), "did you mean `gain`"),
        (lambda it: it.put("pets", "gain", 1), "did you mean `pet`"),
        (lambda it: it.put("cat", "gain", [1], ids=[3]), "no living `cat` has the id 3"),
        (lambda it: it.put("cat", "gain", [1, 2], ids=[0, 0]), "twice"),
        (lambda it: it.put("cat", "gain", [1], ids=[0.5]), "cannot be 0.5"),
        (lambda it: it.set({"actors.cat.vars.gain": 1.0, "world.dt": 2}), "cannot change"),
        (lambda it: it.set({"actors.cat.vars.gain": float("nan")}), "not a finite number"),
        (lambda it: it.set({"actors.cat.vars.gain": 5.0, "actors.dog.vars.gear": "id"}), "range"),
        (lambda it: it.add("cat", 5000), "do not fit"),
        (lambda it: it.add("cat", at=[99, 0, 0]), "outside the world"),
        (lambda it: it.place("pet", at=[1, 1, 1]), "do not fit"),
        (lambda it: it.advance(-1), "cannot be -1"),
        (lambda it: it.advance(2**40), "at most"),
        (lambda it: it.reset(1.5), "cannot be 1.5"),
        (lambda it: it.field("dept"), "did you mean `depth`"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(
    change: Callable[[Simulation], object], words: str
) -> None:
    zoo, untouched = Simulation(ZOO), Simulation(ZOO)
    with pytest.raises(sillage.InputError, match=words):
        change(zoo)
    for each in (zoo, untouched):
        each.add("dog")
        each.step()
    assert zoo.state_hash == untouched.state_hash


def test_changes_do_what_events_do() -> None:
    events = [
        {"at": 3, "set": {"params.pace": 0.5, "actors.bug.vars.action": [1, 0]}},
        {"at": 3, "add": {"kind": "bug", "count": 2, "region": {"at": [5, 5], "radius": 2}}},
        {"at": 5, "place": {"kind": "bug", "at": [9, 9], "heading": [0, 1]}},
    ]
    scripted = Simulation(BUGS, set={"events": events})
    scripted.advance(8)
    sim = Simulation(BUGS)
    sim.advance(3)
    sim.set({"params.pace": np.float64(0.5), "actors.bug.vars.action": np.array([1, 0])})
    assert sim.add("bug", 2, region={"at": (5, 5), "radius": 2}).tolist() == [20, 21]
    sim.advance(2)
    sim.place("bug", at=[9, 9], heading=[0, 1])
    sim.advance(3)
    assert sim.state_hash == scripted.state_hash


@pytest.mark.parametrize(
    "duplicate", [Simulation.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_goes_on_to_the_same_bits_and_resets_to_the_scene(
    duplicate: Callable[[Simulation], Simulation],
) -> None:
    sim = Simulation(save(BUGS), set={"actors.bug.count": 9})
    for name in BUGS:
        os.remove(name)
    sim.reset(8)
    sim.set({"params.pace": 0.5})
    steer(sim, 4)
    other = duplicate(sim)
    sim.advance(3)
    assert other.now == 4
    other.advance(3)
    assert other.state_hash == sim.state_hash
    other.reset()
    steer(other, 3)
    fresh = Simulation(BUGS, seed=8, set={"actors.bug.count": 9})
    steer(fresh, 3)
    assert other.state_hash == fresh.state_hash


def test_a_pickle_finds_its_mesh_from_any_folder_and_refuses_a_changed_one() -> None:
    command("new", "demo", "--from", "maze")
    sim = Simulation("demo/scenes/maze.toml", set={"run.warmup": 0})
    saved = pickle.dumps(sim)
    os.chdir("demo")
    assert pickle.loads(saved).state_hash == sim.state_hash
    with open("scenes/maze.obj", "a") as mesh:
        mesh.write("# more\n")
    with pytest.raises(sillage.InputError, match="maze.obj has changed"):
        pickle.loads(saved)
    with pytest.raises(sillage.InputError, match="damaged"):
        pickle.loads(saved.replace(b"maze.obj", b"daze.obj"))


def test_an_error_has_the_commands_words_and_place() -> None:
    scene = save(BUGS | {"bug.act": "param pace = 1\nBug = mvoe!([1, 0], 2).tick.Bug"})
    with pytest.raises(sillage.InputError) as caught:
        Simulation(scene)
    error = pickle.loads(pickle.dumps(caught.value))
    _, said, complaints = command("run", scene)
    assert str(error) == complaints.strip()
    assert [problem._asdict() for problem in error.problems] == said["errors"]
    assert (error.file, error.line, error.column) == ("bug.act", 2, 7)


def test_a_fault_stands_until_a_reset() -> None:
    spec = "param pace = 1.0\ninput n = 1\nBug = move!([pace / n, 0]).tick.Bug"
    sim = Simulation(BUGS | {"bug.act": spec})
    sim.put("bug", "n", 0, ids=[7])
    for attempt in (sim.step, sim.step, sim.copy, lambda: sim.put("bug", "n", 1)):
        with pytest.raises(sillage.Fault, match="bug 7 at tick 0"):
            attempt()
    sim.reset()
    sim.run()
    assert sim.now == 30


def test_the_commands_warnings_are_pythons() -> None:
    with pytest.warns(sillage.SceneWarning, match="`idle` is unused") as caught:
        sim = Simulation(BUGS | {"bug.act": "param idle = 1\n" + BUGS["bug.act"]})
    assert caught[0].filename == __file__
    assert sim._repr_png_()[:4] == b"\x89PNG"  # type: ignore[index]
    assert len(np.unique(sim.picture().reshape(-1, 3), axis=0)) > 2
    with pytest.warns(sillage.SceneWarning, match="does not hold"):
        Simulation(BUGS, set={"expect.finally": ["gap < 0"]}).run()
