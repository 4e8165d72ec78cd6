"""Prints the figures of models.md and draws models.png, from the three sweeps that the page gives.

Usage: python docs/models.py runs
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

BLUE, ORANGE = "#0072b2", "#d55e00"
TOLERANCE = 0.05


def means(sweep: str, key: str, metric: str) -> "pd.Series[float]":
    results = pd.read_parquet(Path(sys.argv[1]) / sweep / "results.parquet")
    return results.groupby(key)[metric].mean()


def draw(
    axes: Axes, name: str, ours: "pd.Series[float]", reference: dict[float, float], colour: str
) -> bool:
    """Says whether every reference figure is met."""
    axes.plot(ours.index, ours, ".-", color=colour, label=name)
    axes.plot(list(reference), list(reference.values()), "o", color="black", fillstyle="none")
    found = ours.to_dict()
    for value, figure in reference.items():
        print(f"{name} at {value}: {found[value]:.3f}, reference {figure}")
    return all(abs(found[value] - figure) <= TOLERANCE for value, figure in reference.items())


def main() -> int:
    figure, (leaders, zones, vicsek) = plt.subplots(
        1, 3, figsize=(10, 3.1), sharey=True, layout="constrained"
    )
    accuracy = 1 - (1 - means("leaders", "params.informed", "alignment")) ** 0.5
    polarisation = means("zones", "params.width", "mean_polarisation")
    momentum = means("zones", "params.width", "mean_momentum")
    order = means("vicsek", "params.noise", "mean_order")
    met = [
        draw(leaders, "accuracy", accuracy, {2: 0.270, 5: 0.711, 10: 0.882, 50: 0.961}, BLUE),
        draw(zones, "polarisation", polarisation, {0: 0.15, 1.5: 0.09, 6: 1.00}, BLUE),
        draw(zones, "angular momentum", momentum, {0: 0.17, 1.5: 0.89, 6: 0.01}, ORANGE),
        draw(vicsek, "order", order, {1: 0.94, 2: 0.79, 3: 0.56, 4: 0.29}, BLUE),
    ]
    leaders.set(title="Informed leaders", xlabel="informed, of 50", ylim=(-0.05, 1.25))
    zones.set(title="Swarm, torus, parallel group", xlabel="width of the zone of orientation")
    vicsek.set(title="Order and noise", xlabel="noise η")
    vicsek.plot([], [], "o", color="black", fillstyle="none", label="reference")
    for axes, place in ((leaders, "lower right"), (zones, "upper left"), (vicsek, "lower left")):
        axes.legend(frameon=False, loc=place)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
