"""Compares the efficiency of whole renders with Cycles and Mitsuba 3, and prints the results as Markdown.

Efficiency is 1 / (relative mean squared error x CPU seconds). docs/efficiency.md has the method.
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import OpenEXR
from compare import SOURCE, print_table, processor_name

SCENES = ("cornell", "sponza", "sponza_lanterns")
WIDTH = 320
# Added to a pixel's squared value, so that what is nearly black does not decide the error.
DARK_SQUARED = 0.01
# Beyond their noise, the means may differ by this share before the pictures are taken to differ.
MEAN_TOLERANCE = 0.01


@dataclass(frozen=True)
class Job:
    scene: Path
    width: int
    height: int
    samples: int
    seed: int


@dataclass(frozen=True)
class Renderer:
    name: str
    command: Callable[[Job, Path], list[object]]
    # Enough that their time stands out from that of loading and compiling.
    pilot_samples: int
    # Peers print the CPU seconds that count, which leave out their start and the conversion of the scene.
    reports_time: bool = True


@dataclass(frozen=True)
class Run:
    picture: np.ndarray
    seconds: float


@dataclass(frozen=True)
class Score:
    renderer: str
    samples: int
    cpu_seconds: float
    relative_mse: float
    efficiency: float
    mean_over_reference: float
    mean_standard_error: float


def raykiln(program: Path) -> Renderer:
    def command(job: Job, output: Path) -> list[object]:
        image = ["--size", f"{job.width}x{job.height}", "--filter", "box", "-o", output]
        return [program, job.scene, *image, "--spp", job.samples, "--seed", job.seed, "--threads", 1]

    return Renderer("raykiln", command, pilot_samples=36, reports_time=False)


def cycles(script: Path) -> Renderer:
    def command(job: Job, output: Path) -> list[object]:
        blender = ["blender", "-b", "--factory-startup", "-t", 1, "--python-exit-code", 1, "-P", script]
        unlimited_depth = 0
        return [
            *blender,
            "--",
            job.scene,
            output,
            job.width,
            job.height,
            job.samples,
            unlimited_depth,
            job.seed,
        ]

    return Renderer("Cycles", command, pilot_samples=4)


def mitsuba(variant: str) -> Renderer:
    def command(job: Job, output: Path) -> list[object]:
        script = [sys.executable, SOURCE / "bench/mitsuba_bmt.py", "--variant", variant]
        return [*script, job.scene, output, job.width, job.height, job.samples, job.seed]

    return Renderer(f"Mitsuba 3 ({variant})", command, pilot_samples=16)


def run_job(renderer: Renderer, job: Job) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output, log = Path(folder, "out.exr"), Path(folder, "log")
        command = [str(word) for word in renderer.command(job, output)]
        with log.open("w") as stream:
            process = subprocess.Popen(command, stdout=stream, stderr=stream)
            _, process.returncode, usage = os.wait4(process.pid, 0)
        reported = re.search(r" cpu ([\d.]+)$", log.read_text(), re.MULTILINE)
        if process.returncode != 0 or (renderer.reports_time and not reported):
            sys.exit(f"bench: {renderer.name} failed on {job.scene}:\n{log.read_text()[-2000:]}")
        channels = OpenEXR.File(str(output), separate_channels=True).channels()
        picture = np.stack([channels[name].pixels for name in "RGB"], axis=-1).astype(float)
        return Run(picture, float(reported[1]) if reported else usage.ru_utime + usage.ru_stime)


def in_parallel(*jobs: tuple[Renderer, Job]) -> list[Run]:
    with ThreadPoolExecutor(min(2, os.cpu_count() or 1)) as pool:
        return list(pool.map(lambda pair: run_job(*pair), jobs))


class Comparison:
    """The renderers on one scene."""

    def __init__(self, program: Path, scene: Path, seconds: float) -> None:
        info = json.loads(subprocess.check_output([program, "info", scene, "--json"]))
        self.scene = scene
        self.height = round(WIDTH / info["cameras"][0]["aspect"])
        self.seconds = seconds

    def run(self, renderer: Renderer, *samples_and_seeds: tuple[int, int]) -> list[Run]:
        jobs = [Job(self.scene, WIDTH, self.height, samples, seed) for samples, seed in samples_and_seeds]
        return in_parallel(*((renderer, job) for job in jobs))

    def samples_in_time(self, renderer: Renderer) -> int:
        """A square number, which stratified samplers like, from the times of two short runs."""
        short, long = self.run(renderer, (1, 0), (renderer.pilot_samples, 0))
        per_sample = max(long.seconds - short.seconds, long.seconds / 10) / (renderer.pilot_samples - 1)
        margin = 1.1
        return square_above(1 + (margin * self.seconds - short.seconds) / per_sample)

    def two_seeds(self, renderer: Renderer, samples: int) -> tuple[int, list[Run]]:
        while True:
            runs = self.run(renderer, (samples, 1), (samples, 2))
            shortest = min(run.seconds for run in runs)
            if shortest >= self.seconds:
                return samples, runs
            samples = square_above(1.1 * samples * self.seconds / shortest)


def square_above(count: float) -> int:
    return math.ceil(math.sqrt(max(count, 1))) ** 2


def score(renderer: Renderer, samples: int, runs: Sequence[Run], reference: np.ndarray) -> Score:
    first, second = runs
    error = float(np.mean((first.picture - second.picture) ** 2 / 2 / (reference**2 + DARK_SQUARED)))
    seconds = (first.seconds + second.seconds) / 2
    mean = float(np.mean(first.picture + second.picture) / 2 / np.mean(reference))
    noise = float(np.linalg.norm((first.picture - second.picture).sum(axis=-1)) / 2 / reference.sum())
    return Score(renderer.name, samples, seconds, error, 1 / (error * seconds), mean, noise)


def measure(comparison: Comparison, ours: Renderer, peers: Sequence[Sequence[Renderer]]) -> list[Score]:
    """Ours comes first. Of each peer's variants, the one that takes the most samples in the time competes."""
    samples, runs = comparison.two_seeds(ours, comparison.samples_in_time(ours))
    # Seeds of its own keep the reference's noise apart from that of the pictures that it scales.
    reference = np.mean([run.picture for run in comparison.run(ours, (samples, 3), (samples, 4))], axis=0)
    scores = [score(ours, samples, runs, reference)]
    for variants in peers:
        peer, samples = max(((v, comparison.samples_in_time(v)) for v in variants), key=lambda pair: pair[1])
        scores.append(score(peer, *comparison.two_seeds(peer, samples), reference))
    return scores


def print_scores(results: dict[str, list[Score]]) -> None:
    rows = {
        f"{scene}: {entry.renderer}": {
            "samples": str(entry.samples),
            "CPU seconds": f"{entry.cpu_seconds:.1f}",
            "relative MSE": f"{entry.relative_mse:.3g}",
            "mean over reference": f"{entry.mean_over_reference:.3f}",
            "efficiency": f"{entry.efficiency:.4g}",
            "raykiln's lead": f"**{scores[0].efficiency / entry.efficiency:.1f}**" if place > 0 else "",
        }
        for scene, scores in results.items()
        for place, entry in enumerate(scores)
    }
    print(f"One thread of {processor_name()}; images {WIDTH} pixels wide.\n")
    print_table("scene and renderer", list(next(iter(rows.values()))), rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench efficiency", description=__doc__)
    shared = SOURCE.parent / "shared"
    default_scenes = [shared / f"data/bmt/{name}.bmt" for name in SCENES]
    parser.add_argument("scenes", nargs="*", type=Path, default=default_scenes, help="BMT files")
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help="the build folder")
    parser.add_argument(
        "--cycles-script",
        type=Path,
        default=shared / "tools/cycles_bmt.py",
        help="makes Blender render a BMT file",
    )
    parser.add_argument("--seconds", type=float, default=10, help="the least CPU time of a run (10)")
    parser.add_argument("--json", type=Path, metavar="OUT.json", help="also write the results here")
    arguments = parser.parse_args()
    for path in (*arguments.scenes, arguments.cycles_script):
        if not path.is_file():
            parser.error(f"there is no file {path}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    program = arguments.build.resolve() / "render"
    peers = [[cycles(arguments.cycles_script)], [mitsuba("scalar_rgb"), mitsuba("llvm_ad_rgb")]]
    results = {}
    for scene in arguments.scenes:
        print(f"bench: {scene.name}", file=sys.stderr)
        results[scene.stem] = measure(Comparison(program, scene, arguments.seconds), raykiln(program), peers)
    print_scores(results)
    if arguments.json:
        plain = {scene: [asdict(entry) for entry in scores] for scene, scores in results.items()}
        arguments.json.write_text(json.dumps(plain, indent=2) + "\n")
    for name, scores in results.items():
        for entry in scores:
            # The reference is as noisy as our own pictures.
            noise = math.hypot(entry.mean_standard_error, scores[0].mean_standard_error)
            if abs(entry.mean_over_reference - 1) > MEAN_TOLERANCE + 4 * noise:
                sys.exit(f"bench: on {name}, the mean of {entry.renderer} is not that of the reference")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
