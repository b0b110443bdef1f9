"""Scene files of any size. Each function yields a file's bytes in small pieces."""

import base64
import json
import math
import struct
from collections.abc import Iterator

Point = tuple[float, float, float]

BMT_START = b"BMT\0"
PBR_MATERIAL = 256
TETRAHEDRON: list[Point] = [(0, 0, 0), (0.8, 0, 0), (0, 0, 0.8), (0.2, 0.8, 0.2)]
TETRAHEDRON_FACES = [0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0]


def hills(side: int) -> Iterator[Point]:
    """A square grid of points, one unit apart, row by row."""
    wave = [math.sin(20 * i / side) for i in range(side)]
    for z in range(side):
        for x in range(side):
            yield x, side / 20 * wave[x] * wave[z], z


def grid_faces(side: int) -> Iterator[tuple[int, int, int]]:
    for row in range(side - 1):
        for i in range(row * side, (row + 1) * side - 1):
            yield i, i + side, i + 1
            yield i + 1, i + side, i + side + 1


def side_for(triangles: int) -> int:
    return round(math.sqrt(triangles / 2)) + 1


def ply_terrain(triangles: int) -> Iterator[bytes]:
    side = side_for(triangles)
    yield (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {side**2}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {2 * (side - 1) ** 2}\nproperty list uchar uint vertex_indices\nend_header\n"
    ).encode()
    yield from (struct.pack("<3f", *point) for point in hills(side))
    yield from (struct.pack("<B3I", 3, *face) for face in grid_faces(side))


def obj_terrain(triangles: int) -> Iterator[bytes]:
    side = side_for(triangles)
    yield from (b"v %d %.4f %d\n" % point for point in hills(side))
    yield from (b"f %d %d %d\n" % (a + 1, b + 1, c + 1) for a, b, c in grid_faces(side))


def bmt_square(corner: Point, size: float) -> bytes:
    """A polygon record that faces up."""
    x, y, z = corner
    return b"p" + struct.pack(">BH12f", 0, 4, x, y, z, x, y, z + size, x + size, y, z + size, x + size, y, z)


def bmt_translation(to: Point) -> bytes:
    return struct.pack(">12f", 1, 0, 0, to[0], 0, 1, 0, to[1], 0, 0, 1, to[2])


def bmt_polygons(count: int) -> Iterator[bytes]:
    yield BMT_START
    yield from (bmt_square(point, 1) for point in hills(math.isqrt(count)))


def bmt_instances(count: int) -> Iterator[bytes]:
    """Each places the same 512 triangles."""
    side = 17
    definition = b"i" + struct.pack(">I", 0)
    yield BMT_START + definition + bmt_translation((0, 0, 0))
    yield b"m" + struct.pack(">BII", 0, side**2, 2 * (side - 1) ** 2)
    yield from (struct.pack(">3f", x / side, y, z / side) for x, y, z in hills(side))
    yield from (struct.pack(">3I", *face) for face in grid_faces(side))
    yield definition
    yield from (b"I" + struct.pack(">I", 0) + bmt_translation(point) for point in hills(math.isqrt(count)))


def bmt_emitters(count: int) -> Iterator[bytes]:
    """Small lamps above a floor, each with a material of its own."""
    side = math.isqrt(count)
    yield BMT_START + bmt_square((0, -side / 20, 0), side)
    for number, point in enumerate(hills(side)):
        radiance = (1 + number % 7, 1 + number % 5, 1 + number % 3)
        data = struct.pack(">Hc3fcfcfc3f", PBR_MATERIAL, b"c", 0, 0, 0, b"f", 0, b"f", 1, b"c", *radiance)
        yield b"b" + struct.pack(">II", number, len(data)) + data + bmt_square(point, 0.3)


def gltf_nodes(count: int) -> Iterator[bytes]:
    """Each places the same tetrahedron."""
    side = math.isqrt(count)
    positions = b"".join(struct.pack("<3f", *point) for point in TETRAHEDRON)
    data = positions + bytes(TETRAHEDRON_FACES)
    unsigned_byte, single_float = 5121, 5126
    head = {
        "asset": {"version": "2.0"},
        "buffers": [
            {
                "byteLength": len(data),
                "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode(),
            }
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [
            {"bufferView": 0, "componentType": single_float, "type": "VEC3", "count": 4},
            {
                "bufferView": 0,
                "byteOffset": len(positions),
                "componentType": unsigned_byte,
                "type": "SCALAR",
                "count": 12,
            },
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
    }
    yield json.dumps(head).removesuffix("}").encode() + b', "scenes": [{"nodes": [0'
    yield from (b",%d" % node for node in range(1, side**2 + 1))
    yield b']}], "nodes": [{}'
    yield from (b',{"mesh":0,"translation":[%d,%.4f,%d]}' % point for point in hills(side))
    yield b"]}"
