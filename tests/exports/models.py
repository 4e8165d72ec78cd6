"""Writes the files that shot/scene.toml names: a bird, a set and a path."""

import json
import math
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float, float]
# A material's name, and a face's corners with z up.
Face = tuple[str, list[Point]]

# Linear.
COLOURS = {
    "grass": (0.13, 0.3, 0.06),
    "stone": (0.6, 0.45, 0.3),
    "brick": (0.45, 0.13, 0.07),
    "canvas": (0.85, 0.8, 0.65),
    "back": (0.1, 0.16, 0.35),
    "wing": (0.85, 0.88, 0.95),
    "beak": (0.9, 0.45, 0.02),
}
# From beak to tail, in metres.
BIRD_LENGTH = 0.5


def y_up(point: Point) -> Point:
    return point[0], point[2], -point[1]


def bird() -> Iterator[Face]:
    """It faces -y, as a model in Blender does."""
    rings = [(-0.25, 0.0), (-0.19, 0.025), (-0.05, 0.055), (0.15, 0.015)]
    for number, pair in enumerate(pairwise(rings)):
        for side in range(6):
            corners = [(pair[0], side), (pair[1], side), (pair[1], side + 1), (pair[0], side + 1)]
            turns = [(y, radius, step * math.tau / 6) for (y, radius), step in corners]
            ring = [
                (radius * math.cos(turn), y, radius * math.sin(turn)) for y, radius, turn in turns
            ]
            yield ("back" if number else "beak"), ring
    for out in (1, -1):
        yield "back", [(0, -0.1, 0), (0.2 * out, -0.13, 0.07), (0.2 * out, 0, 0.07), (0, 0.05, 0)]
        yield "wing", [(0.2 * out, -0.13, 0.07), (0.45 * out, 0.06, 0.03), (0.2 * out, 0, 0.07)]
    yield "wing", [(0, 0.1, 0), (0.08, 0.25, 0), (-0.08, 0.25, 0)]


def arch(x: float, y: float) -> Iterator[Face]:
    def section(step: int) -> list[Point]:
        across, up = math.cos(step * math.pi / 15), math.sin(step * math.pi / 15)
        corners = [(-1.5, 18), (1.5, 18), (1.5, 21), (-1.5, 21)]
        return [(x + along, y + radius * across, 1.15 * radius * up) for along, radius in corners]

    for step in range(15):
        near, far = section(step), section(step + 1)
        for side in range(4):
            corners = [near[side - 1], near[side], far[side], far[side - 1]]
            yield ("brick" if step % 2 else "stone"), corners


def valley() -> Iterator[Face]:
    def ground(x: int, y: int) -> Point:
        return x, y, 0.6 + ((y - 33) / 16) ** 2 * (1 + 0.5 * math.sin(x / 9))

    for x in range(0, 150, 5):
        for y in range(0, 70, 5):
            yield "grass", [ground(x, y), ground(x + 5, y), ground(x + 5, y + 5), ground(x, y + 5)]
    for x, y in [(45, 31), (70, 34), (100, 34)]:
        yield from arch(x, y)


def sails() -> Iterator[Face]:
    for across, up in [(1, 0), (0, 1), (-1, 0), (0, -1)]:
        outline = [(0.0, 0.0), (2, 0), (2, 0.7), (0.5, 0.5)]
        yield "canvas", [(0, a * across - b * up, a * up + b * across) for a, b in outline]


def write_obj(path: Path, faces: Iterator[Face]) -> None:
    lines = ["mtllib set.mtl"]
    for material, corners in faces:
        lines += ["v {} {} {}".format(*y_up(corner)) for corner in corners]
        lines += [f"usemtl {material}", "f " + " ".join(map(str, range(-len(corners), 0)))]
    path.write_text("\n".join(lines) + "\n")


def write_glb(path: Path, faces: Iterator[Face]) -> None:
    corners, colours = [], []
    for material, (hub, *rim) in faces:
        for pair in pairwise(rim):
            corners += [y_up(corner) for corner in (hub, *pair)]
            colours += [COLOURS[material]] * 3
    data = b"".join(struct.pack("<3f", *triple) for triple in corners + colours)
    column = {"bufferView": 0, "componentType": 5126, "count": len(corners), "type": "VEC3"}
    root = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1}}]}],
        "accessors": [column, column | {"byteOffset": len(data) // 2}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN\0") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_all(folder: Path) -> None:
    materials = ("newmtl {}\nKd {} {} {}\n".format(name, *it) for name, it in COLOURS.items())
    (folder / "set.mtl").write_text("".join(materials))
    write_obj(folder / "valley.obj", valley())
    write_obj(folder / "sails.obj", sails())
    write_glb(folder / "bird.glb", bird())
    (folder / "flyway.csv").write_text("x,y,z\n0,30,10\n45,30,9\n72,35,12\n100,32,9\n150,36,16\n")
