"""Plays a .glb by the rules of the glTF specification, in Sillage's own axes."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def z_up(points: Array) -> Array:
    return np.stack([points[..., 0], -points[..., 2], points[..., 1]], axis=-1)


def forward(quaternion: Array) -> Array:
    """Where the rotation (x, y, z, w) takes the x axis."""
    x, y, z, w = quaternion
    return np.array([1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)])


class Glb:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.root: dict[str, Any] = json.loads(data[20 : 20 + length])
        self.bytes = data[28 + length :]

    def array(self, index: int) -> Array:
        accessor = self.root["accessors"][index]
        view = self.root["bufferViews"][accessor["bufferView"]]
        numbers = np.frombuffer(self.bytes, "<f4", view["byteLength"] // 4, view["byteOffset"])
        return numbers.astype(np.float64).reshape(accessor["count"], -1)

    def value(self, node: int, path: str, time: float) -> Array:
        (animation,) = self.root["animations"]
        for channel in animation["channels"]:
            if channel["target"] == {"node": node, "path": path}:
                sampler = animation["samplers"][channel["sampler"]]
                times, values = self.array(sampler["input"])[:, 0], self.array(sampler["output"])
                if sampler["interpolation"] == "STEP":
                    return np.array(values[np.searchsorted(times, time, "right") - 1])
                return np.array([np.interp(time, times, column) for column in values.T])
        return np.array(self.root["nodes"][node][path])

    def shown(self, time: float) -> dict[str, int]:
        """The nodes that have a size, by name."""
        nodes = enumerate(self.root["nodes"])
        return {node["name"]: at for at, node in nodes if self.value(at, "scale", time).any()}

    def triangles(self, node: int) -> Array:
        (primitive,) = self.root["meshes"][self.root["nodes"][node]["mesh"]]["primitives"]
        return z_up(self.array(primitive["attributes"]["POSITION"])).reshape(-1, 3, 3)
