"""Runs the sweeps behind crowds.md, prints its figures and draws crowds.png.

Usage: python docs/crowds.py target/release/sillage runs/crowds
"""

import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#d9d9d9"
BOTTLENECK, CORRIDOR = "scenes/bottleneck.toml", "tests/data/crowds/corridor.toml"
HALF_STEP = "--set=world.dt=0.05"
DOOR_TOLERANCE, SPEED_TOLERANCE, LONGEST_PAUSE = 0.25, 0.25, 5

# The people, the length of the passage, and people a second at each width.
DOORS = {
    "gate": (75, 1.1, {0.5: 1.16}),
    "seyfried": (60, 2.8, {0.8: 1.288, 0.9: 1.674, 1.0: 1.9, 1.1: 2.123, 1.2: 2.364}),
    "hermes": (350, 1.0, {2.4: 6.1, 3.0: 7.2, 3.6: 9.0, 4.4: 10.9, 5.0: 13.8}),
}
FLOWS = pd.Series({width: flow for *_, flows in DOORS.values() for width, flow in flows.items()})
SPEEDS = pd.Series(
    {0.5: 1.34, 0.67: 1.34, 1.14: 1.2, 1.56: 0.99, 1.68: 0.96, 2.06: 0.65, 2.46: 0.43, 3.06: 0.33}
)
JUPEDSIM_FLOWS = pd.Series({0.8: 0.83, 1.2: 1.33, 2.0: 2.35, 3.0: 3.5})
JUPEDSIM_SPEEDS = pd.Series(
    {0.47: 1.34, 0.67: 1.33, 1.06: 1.02, 1.47: 0.69, 1.64: 0.57, 2.11: 0.39, 2.42: 0.29, 2.92: 0.18}
)


def sweep(name: str, scene: str, seeds: int, *options: str) -> pd.DataFrame:
    folder = Path(sys.argv[2]) / name
    command = [sys.argv[1], "sweep", scene, f"--replicates={seeds}", f"--out={folder}", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return pd.read_parquet(folder / "results.parquet")


def doors(name: str, seeds: int, *options: str) -> pd.DataFrame:
    return pd.concat(
        sweep(
            f"{name}-{experiment}",
            BOTTLENECK,
            seeds,
            f"--set=params.people={people}",
            f"--set=params.passage={passage}",
            f"--vary=params.width={','.join(map(str, flows))}",
            *options,
        )
        for experiment, (people, passage, flows) in DOORS.items()
    )


def corridor(name: str, seeds: int, *options: str) -> pd.DataFrame:
    densities = f"--vary=params.density={','.join(map(str, SPEEDS.index))}"
    return sweep(name, CORRIDOR, seeds, densities, *options)


def compare(
    runs: pd.DataFrame, halved: pd.DataFrame, key: str, metric: str, real: "pd.Series[float]"
) -> pd.DataFrame:
    table = runs.groupby(key)[metric].agg(["mean", "min", "max"])
    table = table.assign(half_step=halved.groupby(key)[metric].mean(), real=real)
    print(table.round(2))
    return table


def draw(
    axes: Axes, table: pd.DataFrame, play: "pd.Series[float]", peer: "pd.Series[float]"
) -> bool:
    """Says whether our means, at both steps, are within `play` of the experiments."""
    real = table["real"]
    axes.fill_between(table.index, real - play, real + play, color=GREY, label="tolerance")
    axes.plot(table.index, real, "o", color="black", fillstyle="none", label="experiments")
    axes.plot(table.index, table["mean"], ".-", color=BLUE, label="Sillage")
    axes.plot(table.index, table["half_step"], "x", color=BLUE, label="at half the step")
    axes.plot(peer.index, peer, ".-", color=ORANGE, label="JuPedSim")
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)
    return all(((table[ours] - real).abs() <= play).all() for ours in ("mean", "half_step"))


def report(name: str, seeds: int, metrics: list[str], *options: str) -> bool:
    """Says whether every run meets its scene's expectations."""
    runs = sweep(name, f"tests/data/crowds/{name.split('_')[0]}.toml", seeds, *options)
    print(name, runs[metrics].agg(["mean", "min", "max"]).round(2), sep="\n")
    return bool(runs["expectations_met"].all())


def main() -> int:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    exits = doors("doors", 20)
    flows = compare(exits, doors("doors-halved", 3, HALF_STEP), "params.width", "flow", FLOWS)
    print(f"{exits['actors'].sum()} stay; longest pause {exits['longest_pause'].max():.1f} s")
    walks, halved = corridor("corridor", 5), corridor("corridor-halved", 3, HALF_STEP)
    speeds = compare(walks, halved, "params.density", "speed", SPEEDS)
    hall = corridor("hall", 1, "--set=params.width=6.0").set_index("params.density")["speed"]
    print(hall.round(2))
    two_way = ["--set=params.two_way=true", "--set=params.width=5.0"]
    control = "--set=+actors.person.params.sidesteps=false"
    met = [
        exits["actors"].sum() == 0 and exits["longest_pause"].max() < LONGEST_PAUSE,
        draw(left, flows, DOOR_TOLERANCE * FLOWS, JUPEDSIM_FLOWS),
        draw(right, speeds, pd.Series(SPEED_TOLERANCE, SPEEDS.index), JUPEDSIM_SPEEDS),
        report("rimea-1", 1, ["seconds"]),
        report("rimea-6", 20, ["seconds"]),
        report("rimea-12", 20, ["most_at_passage", "most_at_exit"]),
        report("concourse", 10, ["seconds"]),
    ]
    report("corridor_start", 10, ["lanes"], *two_way, "--ticks=0")
    report("corridor_two-way", 10, ["lanes", "speed"], *two_way)
    report("corridor_control", 10, ["lanes", "speed"], *two_way, control)
    left.set(title="Flow through a door", xlabel="width, m", ylabel="people a second")
    right.set(title="Speed in a corridor", xlabel="people a square metre", ylabel="m/s")
    left.legend(frameon=False)
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
