"""Times trimesh's `voxelized` on one mesh, without loading it, and prints JSON."""

import json
import sys
import time

import trimesh


def main(path: str) -> None:
    mesh = trimesh.load_mesh(path)
    start, cpu_start = time.perf_counter(), time.process_time()
    grid = mesh.voxelized(pitch=1.0)
    seconds = time.perf_counter() - start
    report = {
        "version": trimesh.__version__,
        "seconds": round(seconds, 2),
        "cpu_seconds": round(time.process_time() - cpu_start, 2),
        "grid": [int(side) for side in grid.shape],
        "voxels": int(grid.filled_count),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main(sys.argv[1])
