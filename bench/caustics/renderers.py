"""Runs raykiln and its peers, and keeps the long runs for the next time."""

import hashlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import OpenEXR

from .description import Scene, to_bmt
from .jobs import CyclesSettings, Job, Run, Settings

FOLDER = Path(__file__).resolve().parent
# Long enough that building the tree is a small part.
PILOT_SECONDS = 0.5

FREE_CORES: SimpleQueue[int] = SimpleQueue()
for number in os.sched_getaffinity(0):
    FREE_CORES.put(number)


class Renderers:
    def __init__(self, program: Path, cache: Path) -> None:
        self.program = program
        self.cache = cache
        cache.mkdir(parents=True, exist_ok=True)

    def ours(self, scene: Scene, size: tuple[int, int], samples: int, seed: int) -> Run:
        """The time is that of the whole process, less the shares of reading the scene and writing the image."""
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "scene.bmt"), Path(folder, "picture.exr")
            source.write_bytes(to_bmt(scene))
            options = f"--size {size[0]}x{size[1]} --filter box --spp {samples} --seed {seed} --threads 1"
            command = [str(self.program), str(source), "-o", str(output), *options.split()]
            report, cpu_seconds, wall_seconds = execute([*command, "--studio", "off", "--stats"])
            file_seconds = sum(map(float, re.findall(r"^(?:load|write) +([\d.]+) s$", report, re.MULTILINE)))
            channels = OpenEXR.File(str(output), separate_channels=True).channels()
            picture = np.stack([channels[name].pixels for name in "RGB"], axis=-1).astype(float)
            return Run(picture, samples, cpu_seconds * (1 - file_seconds / wall_seconds))

    def ours_in_time(self, job: Job) -> list[Run]:
        def render() -> list[Run]:
            pilot = self.ours(job.scene, job.size, 1, 0)
            while pilot.seconds < PILOT_SECONDS:
                pilot = self.ours(job.scene, job.size, 4 * pilot.samples, 0)
            return [
                self.ours(job.scene, job.size, max(1, round(seconds * pilot.samples / pilot.seconds)), seed)
                for seed, seconds in enumerate(job.seconds, job.first_seed)
            ]

        return self.cached(render, job, self.program.read_bytes())

    def peer(self, settings: Settings, job: Job) -> list[Run]:
        module = "peer_cycles" if isinstance(settings, CyclesSettings) else "peer_mitsuba"

        def render() -> list[Run]:
            with tempfile.TemporaryDirectory() as folder:
                request, answer = Path(folder, "request"), Path(folder, "answer")
                request.write_bytes(pickle.dumps((settings, job)))
                execute([sys.executable, "-m", f"{__package__}.{module}", str(request), str(answer)])
                return list(pickle.loads(answer.read_bytes()))

        sources = [
            (FOLDER / name).read_bytes() for name in (f"{module}.py", "renderers.py", "../requirements.txt")
        ]
        return self.cached(render, job, repr(settings).encode(), *sources)

    def cached(self, render: Callable[[], list[Run]], job: Job, *renderer: bytes) -> list[Run]:
        """`renderer` is whatever else decides the result."""
        wanted = repr((job.size, [float(seconds) for seconds in job.seconds], job.first_seed)).encode()
        key = hashlib.sha256(b"".join([to_bmt(job.scene), wanted, *renderer])).hexdigest()
        path = self.cache / f"{key[:32]}.pickle"
        if not path.exists():
            unfinished = path.with_suffix(".part")
            unfinished.write_bytes(pickle.dumps(render()))
            unfinished.replace(path)
        return list(pickle.loads(path.read_bytes()))


@contextmanager
def free_core() -> Iterator[int]:
    core = FREE_CORES.get()
    try:
        yield core
    finally:
        FREE_CORES.put(core)


def execute(command: list[str]) -> tuple[str, float, float]:
    """Returns what it printed, its CPU seconds and its wall-clock seconds.

    It is held to one core. With a second, an idle thread of Blender spins and doubles the CPU time of Cycles.
    """
    with tempfile.TemporaryFile("w+") as log, free_core() as core:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["taskset", "--cpu-list", str(core), *command], stdout=log, stderr=log, cwd=FOLDER.parent
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        log.seek(0)
        report = log.read()
    if process.returncode != 0:
        sys.exit(f"bench: {' '.join(command)} failed:\n{report[-2000:]}")
    return report, usage.ru_utime + usage.ru_stime, wall_seconds
