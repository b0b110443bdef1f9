from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._values import Floats, count_of, faces_of, matrices_of, number_of, reals, vertices_of

Quality = Literal["auto", "fast", "high"]

# The better tree takes about as long to build as it saves on this many queries for each face.
_QUERIES_A_GOOD_FACE = 32


@dataclass(slots=True, eq=False)
class Hits:
    """The nearest hit of each ray, in arrays of the rays' shape."""

    t: Floats
    """The hit is at `origin + t * direction`. It is infinite for a miss."""
    face: NDArray[np.int32]
    """The row of `faces`, or -1 for a miss."""
    uv: NDArray[np.float32]
    """(..., 2). The hit is at `(1 - u - v) * p0 + u * p1 + v * p2` of the face's corners."""
    normal: NDArray[np.float32]
    """(..., 3). The unit normal of the face's front, whichever side was hit. It is zero for a miss."""
    instance: NDArray[np.int32]
    """The number of the instance, 0 for a plain mesh, or -1 for a miss."""

    @property
    def hit(self) -> NDArray[np.bool_]:
        """Which rays hit anything."""
        return self.face >= 0


@dataclass(slots=True, eq=False)
class AllHits:
    """One row for each crossing of a surface, sorted by ray and then by distance. The rest is as in `Hits`."""

    ray: NDArray[np.int64]
    """The ray's place in its batch, as if that were flattened."""
    t: Floats
    face: NDArray[np.int32]
    uv: NDArray[np.float32]
    normal: NDArray[np.float32]
    instance: NDArray[np.int32]


@dataclass(slots=True, eq=False)
class ClosestPoints:
    """The nearest point of the mesh to each point. The last three arrays are as in `Hits`."""

    point: Floats
    """(..., 3). It is NaN where no face lies within the radius."""
    distance: Floats
    """It is infinite where no face lies within the radius."""
    face: NDArray[np.int32]
    uv: NDArray[np.float32]
    instance: NDArray[np.int32]


class Bvh:
    """Triangles, or placed copies of other trees, ready for queries of rays and points.

    No ray passes between faces that share an edge, and a ray through that edge meets exactly one of them.
    Both sides of a face are hit. Results do not depend on the batch or on the threads.

    Queries take lists, arrays and CPU tensors whose last axis has x, y and z, and broadcast them as NumPy does.
    Arrays of float32 or float64 are read where they lie, with any strides. Distances and points come back as
    float32 if both the mesh and the query are float32, and otherwise as float64. They are accurate to about
    1e-6 of the mesh's size, however far it lies from the origin.

    A query releases the GIL, and uses all cores unless `threads` says otherwise. Any number of threads may
    share a tree.
    """

    __slots__ = ("_instances", "_native", "_quality", "_queries_left", "_threads")
    _instances: tuple[list[Bvh], Floats] | None
    _quality: Quality
    _queries_left: float

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        quality: Quality = "auto",
        threads: int | None = None,
    ) -> None:
        """Builds a tree over a copy of a mesh.

        Args:
            vertices: (V, 3) positions.
            faces: (F, 3) rows of `vertices`. A face without area, or with a corner that is not finite, is
                never hit, and never the nearest.
            quality: "fast" builds sooner, and "high" traces up to a third faster. "auto" starts with the first,
                and builds the second once there have been enough queries. The results are the same.
            threads: For the build, and the default for the queries.
        """
        if quality not in ("auto", "fast", "high"):
            raise ValueError(f'quality must be "auto", "fast" or "high", not {quality!r}')
        points, corners = reals(vertices, "vertices"), faces_of(faces)
        self._threads = count_of(threads, "threads")
        self._quality = quality
        self._queries_left = _QUERIES_A_GOOD_FACE * len(corners) if quality == "auto" else math.inf
        self._instances = None
        self._native = _core.Bvh.build(
            vertices_of(points), corners, points.itemsize == 8, quality != "high", self._threads
        )

    @classmethod
    def from_instances(
        cls, trees: Bvh | Sequence[Bvh], transforms: ArrayLike, *, threads: int | None = None
    ) -> Bvh:
        """Places trees without copying them, and gives those of "auto" quality their better tree.

        To move them, call this again, which is quick.

        Args:
            trees: One for each transform, or one for all. A tree of instances takes one instance number for
                each mesh that it places.
            transforms: (N, 4, 4) world-from-object matrices. They may mirror, shear and scale unevenly.
        """
        given = reals(transforms, "transforms")
        matrices = matrices_of(given, "transforms", (None,))
        listed = [trees] * len(matrices) if isinstance(trees, Bvh) else list(trees)
        if not all(isinstance(tree, Bvh) for tree in listed):
            raise TypeError("trees must be a Bvh, or a sequence of them")
        bvh = cls.__new__(cls)
        bvh._threads = count_of(threads, "threads")
        bvh._queries_left = math.inf
        bvh._instances = listed, matrices.astype(given.dtype)
        bvh._native = _core.Bvh.place(
            [tree._best(bvh._threads) for tree in listed], matrices, given.itemsize == 8, bvh._threads
        )
        return bvh

    @property
    def bounds(self) -> NDArray[np.float64]:
        """(2, 3): the least and the greatest corner of a box around it all, or NaN if there are no faces."""
        return self._native.bounds()

    def intersect(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        t_min: ArrayLike | None = None,
        t_max: ArrayLike | None = None,
        touching: bool = False,
        threads: int | None = None,
    ) -> Hits:
        """Finds the nearest hit of each ray `origin + t * direction` with `t_min < t <= t_max`.

        Directions need not be of unit length, and `t` counts in their lengths. The limits, which are 0 and
        infinity by default, are broadcast too. A ray with a zero direction or a NaN hits nothing. The rays of
        an image or a scan are quickest in the shape (rows, columns, 3).

        A ray that exactly grazes an outline may hit or miss. With `touching`, it hits every face whose edge or
        corner it touches.
        """
        native, rays = self._rays(origins, directions, t_min, t_max, touching, threads)
        return Hits(*native.intersect(*rays))

    def occluded(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        t_min: ArrayLike | None = None,
        t_max: ArrayLike | None = None,
        touching: bool = False,
        threads: int | None = None,
    ) -> NDArray[np.bool_]:
        """Says whether each ray hits anything, which is quicker than `intersect`.

        To see whether something lies between `a` and `b`, pass `a`, `b - a` and `t_max=1`.
        """
        native, rays = self._rays(origins, directions, t_min, t_max, touching, threads)
        return native.occluded(*rays)

    def intersect_all(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        t_min: ArrayLike | None = None,
        t_max: ArrayLike | None = None,
        touching: bool = False,
        max_hits: int | None = None,
        threads: int | None = None,
    ) -> AllHits:
        """Finds every hit of each ray, or its nearest `max_hits`. The rays are as for `intersect`."""
        native, rays = self._rays(origins, directions, t_min, t_max, touching, threads)
        return AllHits(*native.intersect_all(*rays, count_of(max_hits, "max_hits")))

    def closest_point(
        self, points: ArrayLike, *, radius: float = math.inf, threads: int | None = None
    ) -> ClosestPoints:
        """Finds the nearest point of the mesh within `radius`. A small radius makes far points much quicker."""
        native, given, count = self._points(points, threads)
        return ClosestPoints(*native.closest_point(given, _radius_of(radius), count))

    def contains(self, points: ArrayLike, *, threads: int | None = None) -> NDArray[np.bool_]:
        """Says whether the faces wind around each point more than half way.

        That is exact for a closed mesh whose faces agree on the outside, and closes the holes of a scan as a
        soap film would. A point on a face may count as either.
        """
        native, given, count = self._points(points, threads)
        return native.contains(given, count)

    def signed_distance(
        self, points: ArrayLike, *, radius: float = math.inf, threads: int | None = None
    ) -> Floats:
        """The distance to the mesh, which is negative inside. Beyond `radius` it is infinite, with its sign."""
        native, given, count = self._points(points, threads)
        return native.signed_distance(given, _radius_of(radius), count)

    def _best(self, threads: int) -> _core.Bvh:
        if self._queries_left < math.inf:
            self._queries_left = math.inf  # Other threads go on with the old tree meanwhile.
            self._native = self._native.improve(threads)
        return self._native

    def _tree_for(self, queries: int, threads: int | None) -> tuple[_core.Bvh, int]:
        count = self._threads if threads is None else count_of(threads, "threads")
        self._queries_left -= queries
        return self._best(count) if self._queries_left < 0 else self._native, count

    def _points(self, points: object, threads: int | None) -> tuple[_core.Bvh, Floats, int]:
        given = reals(points, "points")
        native, count = self._tree_for(given.size // 3, threads)
        return native, given, count

    def _rays(
        self,
        origins: object,
        directions: object,
        t_min: object,
        t_max: object,
        touching: bool,
        threads: int | None,
    ) -> tuple[_core.Bvh, tuple[Floats, Floats, Floats | None, Floats | None, bool, int]]:
        starts, steps = reals(origins, "origins"), reals(directions, "directions")
        native, count = self._tree_for(max(starts.size, steps.size) // 3, threads)
        least = None if t_min is None else reals(t_min, "t_min")
        most = None if t_max is None else reals(t_max, "t_max")
        return native, (starts, steps, least, most, bool(touching), count)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the mesh, and the tree is built again."""
        if self._instances is not None:
            return _place_again, (*self._instances, self._threads or None)
        vertices, faces = self._native.mesh()
        stored = vertices if self._native.has_doubles else vertices.astype(np.float32)
        return _build_again, (stored, faces.astype(np.uint32), self._quality, self._threads or None)


def _radius_of(given: object) -> float:
    if not (radius := number_of(given, "radius")) >= 0:
        raise ValueError(f"radius must be at least 0, not {radius}")
    return radius if radius < 1e38 else math.inf


def _place_again(trees: list[Bvh], transforms: Floats, threads: int | None) -> Bvh:
    return Bvh.from_instances(trees, transforms, threads=threads)


def _build_again(vertices: Floats, faces: ArrayLike, quality: Quality, threads: int | None) -> Bvh:
    return Bvh(vertices, faces, quality=quality, threads=threads)
