#!/usr/bin/env python3
"""Renders large jobs and their tenths, and prints how time and memory grow, as Markdown."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import large_scenes

BOX = Path(__file__).resolve().parent.parent / "scenes/box.bmt"
SCENES: list[tuple[str, str, Callable[[int], Iterator[bytes]], int]] = [
    ("10 million triangles, binary PLY", "ply", large_scenes.ply_terrain, 10_000_000),
    ("10 million triangles, OBJ", "obj", large_scenes.obj_terrain, 10_000_000),
    ("A million instances, BMT", "bmt", large_scenes.bmt_instances, 1_000_000),
    ("A million nodes, glTF", "gltf", large_scenes.gltf_nodes, 1_000_000),
    ("100,000 emitters and materials", "bmt", large_scenes.bmt_emitters, 100_000),
    ("A million one-polygon BMT records", "bmt", large_scenes.bmt_polygons, 1_000_000),
]


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float


def measure(*command: str | Path) -> Cost:
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status != 0:
        sys.exit(f"large: this failed: {' '.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def print_row(job: str, tenth: Cost, whole: Cost) -> None:
    print(
        f"| {job} | {tenth.cpu_seconds:.1f} | {whole.cpu_seconds:.1f} | {tenth.megabytes:,.0f} | {whole.megabytes:,.0f} |",
        flush=True,
    )


def print_table(program: Path, folder: Path) -> None:
    def render(scene: Path, size: str, samples: int) -> Cost:
        outputs = ["-o", str(folder / "out.exr"), "-o", str(folder / "out.png")]
        return measure(program, scene, *outputs, "--size", size, "--spp", str(samples), "--quiet", "--strict")

    print("| Job | Seconds, a tenth | Seconds | MB, a tenth | MB |\n|---|--:|--:|--:|--:|")
    for job, extension, pieces, count in SCENES:
        scene = folder / f"scene.{extension}"
        costs = []
        for size in (count // 10, count):
            with scene.open("wb") as file:
                file.writelines(pieces(size))
            costs.append(render(scene, "640x480", 4))
        print_row(job, *costs)
    print_row("An 8K image, 1 sample", render(BOX, "2429x1366", 1), render(BOX, "7680x4320", 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("render", type=Path, help="the program")
    program = parser.parse_args().render
    with tempfile.TemporaryDirectory() as folder:
        print_table(program, Path(folder))


if __name__ == "__main__":
    main()
