"""Renders a BMT file of matte and emitting surfaces with Mitsuba 3, and prints the CPU seconds that it took.

The time is that of loading binary PLY files, building, compiling and rendering. Converting is left out.
"""

import argparse
import struct
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import mitsuba
import numpy as np

Plugin = dict[str, Any]
Color = tuple[float, ...]
Material = tuple[Color, Color]  # Albedo and emitted radiance.

BLACK = (0.0, 0.0, 0.0)
GREY = (0.5, 0.5, 0.5)
DIFFUSE, PBR = 1, 256
AMBIENT, DIRECTIONAL, SUN = 1, 2, 5


class BmtScene:
    """The records that the benchmark's scenes use, with the faces of each material merged into one mesh."""

    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        self.offset = len(b"BMT\0")
        self.camera: tuple[float, ...] = ()
        self.lights: list[Plugin] = []
        self.meshes: dict[Material, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)
        materials: list[Material] = []
        material: Material = (GREY, BLACK)
        while self.offset < len(self.data):
            match self.take("c")[0]:
                case b"c":
                    self.camera = self.take("x9f")
                case b"b":
                    material = self.take_material()
                    materials.append(material)
                case b"B":
                    material = materials[self.take("I")[0]]
                case b"m":
                    form, vertices, triangles = self.take("BII")
                    positions = self.take_positions(form, vertices)
                    self.meshes[material].append((positions, self.take_array(">u4", triangles, 3)))
                case b"p":
                    form, vertices = self.take("BH")
                    fan = np.array([(0, i, i + 1) for i in range(1, vertices - 1)])
                    self.meshes[material].append((self.take_positions(form, vertices), fan))
                case b"l":
                    self.lights.append(self.take_light())
                case tag:
                    raise SystemExit(f"{path}: the record {tag!r} is not converted for Mitsuba")

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(">" + layout, self.data, self.offset)
        self.offset += struct.calcsize(">" + layout)
        return values

    def take_array(self, kind: str, rows: int, columns: int) -> np.ndarray:
        values = np.frombuffer(self.data, kind, rows * columns, self.offset)
        self.offset += values.nbytes
        return values.reshape(rows, columns)

    def take_positions(self, form: int, count: int) -> np.ndarray:
        if form & 1:
            raise SystemExit("vertex normals are not converted for Mitsuba")
        return self.take_array(">f4", count, 3 + (form & 2))[:, :3]

    def take_material(self) -> Material:
        end = self.take("4xI")[0] + self.offset
        (kind,) = self.take("H")
        values = []
        while self.offset < end:
            values.append(self.take({b"c": "3f", b"f": "f"}[self.take("c")[0]]))
        if kind not in (DIFFUSE, PBR):
            raise SystemExit(f"the material type {kind} is not converted for Mitsuba")
        return values[0], values[3] if kind == PBR else BLACK

    def take_light(self) -> Plugin:
        kind, *strength = self.take("H3f")
        if kind == AMBIENT:
            return {"type": "constant", "radiance": rgb(strength)}
        if kind not in (DIRECTIONAL, SUN):
            raise SystemExit(f"the light type {kind} is not converted for Mitsuba")
        # Mitsuba's sun has no diameter, which spares it the noise of soft shadows.
        direction = self.take("3f4x" if kind == SUN else "3f")
        return {"type": "directional", "irradiance": rgb(strength), "direction": list(direction)}


def rgb(color: Color | list[float]) -> Plugin:
    return {"type": "rgb", "value": list(color)}


def write_mesh(parts: list[tuple[np.ndarray, np.ndarray]], path: Path) -> float:
    """Returns its area."""
    firsts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
    positions = np.concatenate([vertices for vertices, _ in parts]).astype("<f4")
    triangles = np.concatenate([faces + firsts[i] for i, (_, faces) in enumerate(parts)])
    records = np.empty(len(triangles), [("count", "u1"), ("corners", "<u4", 3)])
    records["count"], records["corners"] = 3, triangles
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(triangles)}\nproperty list uchar uint vertex_indices\nend_header\n"
    )
    path.write_bytes(header.encode() + positions.tobytes() + records.tobytes())
    a, b, c = positions[triangles.T]
    return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)


def describe(scene: BmtScene, options: argparse.Namespace, folder: Path) -> Plugin:
    description: Plugin = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": -1, "rr_depth": options.roulette_depth},
        "sensor": {
            "type": "perspective",
            "fov": scene.camera[6],
            "fov_axis": "y",
            "to_world": mitsuba.ScalarTransform4f().look_at(scene.camera[:3], scene.camera[3:6], (0, 1, 0)),
            "sampler": {"type": options.sampler, "sample_count": options.samples},
            "film": {
                "type": "hdrfilm",
                "width": options.width,
                "height": options.height,
                "rfilter": {"type": "box"},
            },
        },
    }
    for number, light in enumerate(scene.lights):
        description[f"light{number}"] = light
    for number, ((albedo, radiance), parts) in enumerate(scene.meshes.items()):
        path = folder / f"{number}.ply"
        area = write_mesh(parts, path)
        bsdf = {"type": "twosided", "both": {"type": "diffuse", "reflectance": rgb(albedo)}}
        shape = {"type": "ply", "filename": str(path), "face_normals": True, "bsdf": bsdf}
        if any(radiance):
            # By default Mitsuba would choose emitters alike, whatever their power.
            power = area * sum(radiance)
            shape["emitter"] = {"type": "area", "radiance": rgb(radiance), "sampling_weight": power}
        description[f"shape{number}"] = shape
    return description


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("output")
    for name in ("width", "height", "samples", "seed"):
        parser.add_argument(name, type=int)
    parser.add_argument("--variant", default="scalar_rgb")
    parser.add_argument("--sampler", default="multijitter")
    parser.add_argument("--roulette-depth", type=int, default=5)
    options = parser.parse_args()

    mitsuba.set_variant(options.variant)
    with tempfile.TemporaryDirectory() as folder:
        description = describe(BmtScene(options.scene), options, Path(folder))
        start = time.process_time()
        picture = mitsuba.Bitmap(mitsuba.render(mitsuba.load_dict(description), seed=options.seed))
        picture.write(options.output)
        print(f"Mitsuba {mitsuba.__version__} cpu {time.process_time() - start:.3f}")


if __name__ == "__main__":
    main()
