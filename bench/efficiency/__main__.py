"""Compares the efficiency of whole renders with Cycles 5 and Mitsuba 3, and prints the results as Markdown.

Efficiency is 1 / (relative mean squared error x CPU seconds). docs/efficiency.md has the method.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from caustics.errors import DARK_SQUARED
from compare import SOURCE, print_table, processor_name

from .runs import WIDTH, Contest, Renderer, Run

# Each is a scene and perhaps an environment, within the folder of sample files.
SCENES = {
    "Cornell box": ["bmt/cornell.bmt"],
    "Sponza": ["bmt/sponza.bmt"],
    "lanterns": ["bmt/sponza_lanterns.bmt"],
    "WaterBottle": ["scenes/gltf/WaterBottle/WaterBottle.gltf", "scenes/env/brown_photostudio_02_1k.hdr"],
    **{
        name: [f"scenes/pbrt/{name}/scene-v4.pbrt"]
        for name in ("staircase2", "dining-room", "veach-ajar", "veach-mis")
    },
}
# A time counts only if the picture's mean is this close to ours.
MEAN_TOLERANCE = 0.05


@dataclass(frozen=True)
class Score:
    renderer: str
    samples: int
    cpu_seconds: float
    relative_mse: float
    mean_over_reference: float

    def efficiency(self) -> float:
        return 1 / (self.relative_mse * self.cpu_seconds)

    def counts(self) -> bool:
        return abs(self.mean_over_reference - 1) <= MEAN_TOLERANCE


def score(renderer: Renderer, samples: int, reference: np.ndarray, pairs: int) -> Score:
    # The reference has the seeds 3 and 4.
    seeds = range(1, 4 * pairs, 4)
    runs = [run for seed in seeds for run in renderer.run_pair((samples, seed), (samples, seed + 1))]
    pictures = np.array([run.picture for run in runs])
    error = float(np.mean(pictures.var(axis=0, ddof=1) / (reference**2 + DARK_SQUARED)))
    mean = float(np.mean(pictures) / np.mean(reference))
    result = Score(renderer.name, samples, fmean(run.seconds for run in runs), error, mean)
    print(f"bench: {result}", file=sys.stderr)
    return result


def measure(contest: Contest, arguments: argparse.Namespace) -> dict[str, Score]:
    """The best setting of each renderer."""
    ours = contest.raykiln("raykiln", arguments.build / "render")
    samples = ours.samples_in(arguments.seconds)
    # Seeds of its own keep the reference's noise apart from that of the pictures that it scales.
    references: list[Run] = ours.run_pair((samples, 3), (samples, 4))
    reference = np.mean([run.picture for run in references], axis=0)
    scores = {"raykiln": score(ours, samples, reference, arguments.pairs)}
    rivals = {"Cycles": contest.cycles(), "Mitsuba": contest.mitsuba()} if arguments.peers else {}
    if arguments.baseline:
        rivals["the baseline"] = [contest.raykiln("the baseline", arguments.baseline)]
    for name, settings in rivals.items():
        tried = [
            score(renderer, renderer.samples_in(arguments.seconds), reference, arguments.pairs)
            for renderer in settings
        ]
        scores[name] = max(tried, key=lambda entry: (entry.counts(), entry.efficiency()))
    return scores


def print_leads(results: dict[str, dict[str, Score]]) -> None:
    rivals = list(next(iter(results.values())))[1:]
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for rival in rivals:
        leads = {}
        for scene, scores in results.items():
            theirs = scores[rival]
            if theirs.counts():
                leads[scene] = scores["raykiln"].efficiency() / theirs.efficiency()
                rows[scene][rival] = f"{leads[scene]:.3g}" + ", guided" * theirs.renderer.endswith("guided")
            else:
                rows[scene][rival] = f"its mean is {theirs.mean_over_reference:.2f}"
        # The lanterns would swamp the others.
        usual = [lead for scene, lead in leads.items() if scene != "lanterns"]
        rows["geometric mean without the lanterns"][rival] = (
            f"**{geometric_mean(usual):.3g}**" if usual else ""
        )
        rows["worst scene"][rival] = f"**{min(leads.values()):.3g}**" if leads else ""
    print(f"One thread of {processor_name()}; images {WIDTH} pixels wide.\n")
    print_table("times sooner than", rivals, rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench efficiency", description=__doc__)
    parser.add_argument(
        "scenes", nargs="*", default=list(SCENES), help=f"files, or some of: {', '.join(SCENES)}"
    )
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help="the build folder")
    parser.add_argument(
        "--data", type=Path, default=SOURCE.parent / "shared/data", help="the folder of sample files"
    )
    parser.add_argument(
        "--baseline", type=Path, metavar="RENDER", help="another build's program, to compare with too"
    )
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    parser.add_argument("--seconds", type=float, default=10, help="the CPU time of a run (10)")
    parser.add_argument(
        "--pairs", type=int, default=1, help="how many pairs of seeds each renderer takes (1)"
    )
    parser.add_argument("--json", type=Path, metavar="OUT.json", help="also write all the figures here")
    arguments = parser.parse_args()
    arguments.build = arguments.build.resolve()
    arguments.baseline = arguments.baseline and arguments.baseline.resolve()
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results = {}
    for name in arguments.scenes:
        print(f"bench: {name}", file=sys.stderr)
        files = [arguments.data / file for file in SCENES[name]] if name in SCENES else [Path(name)]
        if missing := [file for file in files if not file.is_file()]:
            sys.exit(f"bench: there is no file {missing[0]}")
        with tempfile.TemporaryDirectory() as folder:
            results[name] = measure(
                Contest(arguments.build, [file.resolve() for file in files], Path(folder)), arguments
            )
    print_leads(results)
    if arguments.json:
        plain = {scene: [asdict(entry) for entry in scores.values()] for scene, scores in results.items()}
        arguments.json.write_text(json.dumps(plain, indent=2) + "\n")
    if not all(entry.counts() for scores in results.values() for entry in scores.values()):
        sys.exit("bench: a renderer's mean is not that of the reference")


if __name__ == "__main__":
    main()
