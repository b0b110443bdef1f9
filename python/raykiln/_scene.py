from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._lights import Light, Lights, light_in
from ._materials import Material, Materials, NodeMaterials
from ._options import words_of
from ._parts import Parts
from ._values import PathLike, array_of, faces_of, matrices_of, path_of, shaped, text_of, vertices_of

AnyLight = TypeVar("AnyLight", bound=Light)


class Node:
    """Something in a scene that can be moved: an object of its file, or what `Scene.add` placed."""

    __slots__ = ("_native", "_number")

    def __init__(self, native: _core.Scene, number: int) -> None:
        self._native, self._number = native, number

    @property
    def name(self) -> str:
        return self._native.node_name(self._number)

    @property
    def transform(self) -> NDArray[np.float64]:
        """(4, 4), into the space of the scene that it was first part of. Assign a whole matrix to move it.

        After its first move, an `Engine` rebuilds only the tree over the nodes.
        """
        matrix = self._native.node_matrix(self._number)
        matrix.flags.writeable = False  # It is a copy, so a change to an element would be lost.
        return matrix

    @transform.setter
    def transform(self, matrix: ArrayLike) -> None:
        self._native.move_node(self._number, matrices_of(matrix, "transform"))

    @property
    def materials(self) -> Materials:
        """Those of the scene's materials that it uses."""
        return NodeMaterials(self._native, self._number)

    def __repr__(self) -> str:
        return f"<Node {self.name!r}>"


class Nodes(Parts[Node]):
    """A scene's nodes, by name or by position."""

    __slots__ = ()
    _kind = "node"

    def _numbers(self) -> Sequence[int]:
        return range(self._native.node_count())

    def _find(self, name: str) -> list[int]:
        return self._native.find_nodes(name)

    def _name(self, number: int) -> str:
        return self._native.node_name(number)

    def _part(self, numbers: list[int]) -> Node:
        if len(numbers) > 1:
            raise KeyError(
                f"the nodes {numbers[:10]} are all named {self._name(numbers[0])!r}, so choose one by position"
            )
        return Node(self._native, numbers[0])


class Scene:
    """Meshes, materials, lights and cameras. `load` reads one from a file."""

    __slots__ = ("__weakref__", "_native", "_takes_up_axis")

    def __init__(
        self,
        vertices: ArrayLike | None = None,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material: Material | Sequence[Material] | None = None,
        face_materials: ArrayLike | None = None,
        name: str = "",
        up_axis: Literal["y", "z"] | None = None,
    ) -> None:
        """Makes a scene of a copy of one mesh or, without arrays, an empty one.

        Args:
            vertices: (V, 3) positions. In float64 they keep their precision far from the origin.
            faces: (F, 3) rows of `vertices`.
            normals: (V, 3). Without them, faces are flat.
            uvs: (V, 2), with (0, 0) at the bottom left of a texture.
            colors: (V, 3), or (V, 4) with opacity, which multiply the material's. Floats are linear, and
                uint8 is sRGB.
            material: One, or a list. The default is matte grey, or matte white under `colors`.
            face_materials: (F,) positions in that list.
            name: Of its node, and of a material that has none.
            up_axis: It guides framing, the ground and the sky. The default is "y", but an empty scene takes
                that of the first scene that is added.
        """
        attributes = (normals, uvs, colors, material, face_materials)
        self._takes_up_axis = vertices is None
        if vertices is not None and faces is not None:
            self._native = _from_arrays(vertices, faces, *attributes, text_of(name, "name"))
        elif all(given is None for given in (vertices, faces, *attributes)):
            self._native = _core.Scene.empty()
        else:
            raise TypeError("a mesh needs both vertices and faces; to read a file, call raykiln.load")
        if up_axis is not None:
            self.up_axis = up_axis

    @property
    def materials(self) -> Materials:
        return Materials(self._native)

    @property
    def lights(self) -> Lights:
        return Lights(self._native)

    @property
    def nodes(self) -> Nodes:
        return Nodes(self._native)

    @property
    def cameras(self) -> list[str]:
        """The names of its cameras. The option `camera` chooses one, by name or by position."""
        return self._native.camera_names()

    @property
    def variants(self) -> list[str]:
        """The names of its file's material variants, for `load`."""
        return self._native.variants()

    @property
    def animations(self) -> list[tuple[str, float]]:
        """The name of each of its file's animations, for `load`, and its length in seconds."""
        return self._native.animations()

    @property
    def up_axis(self) -> Literal["y", "z"]:
        return "z" if self._native.is_z_up else "y"

    @up_axis.setter
    def up_axis(self, axis: Literal["y", "z"]) -> None:
        if axis not in ("y", "z"):
            raise ValueError(f'up_axis must be "y" or "z", not {axis!r}')
        self._native.is_z_up = axis == "z"
        self._takes_up_axis = False

    @property
    def bounds(self) -> NDArray[np.float64]:
        """(2, 3): the least and the greatest corner of all its faces, or NaN if it has none."""
        return self._native.bounds()

    def triangles(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The vertices and faces of all that it places, in the world, as in `Bvh(*scene.triangles())`."""
        return self._native.triangles()

    @overload
    def add(
        self, part: Scene | Node, transform: ArrayLike | None = None, name: str | None = None
    ) -> Node: ...

    @overload
    def add(self, part: AnyLight, *, name: str | None = None) -> AnyLight: ...

    def add(
        self, part: Scene | Node | Light, transform: ArrayLike | None = None, name: str | None = None
    ) -> Node | Light:
        """Adds a part, and returns it as this scene has it.

        Args:
            part: Another scene, which is copied with its lights but without its cameras. Or a node of this
                scene, which is placed once more and shares its meshes and materials. Or a light.
            transform: (4, 4), from the part's coordinates to this scene's. Nothing is turned to match the up
                axes.
            name: By which `nodes` or `lights` finds it.
        """
        label = "" if name is None else text_of(name, "name")
        if isinstance(part, Light) and transform is None:
            light = light_in(self._native, self._native.copy_light(part._native, part._number))
            light.name = light.name if name is None else label
            return light
        matrix = np.eye(4) if transform is None else matrices_of(transform, "transform")
        if isinstance(part, Node) and part._native is self._native:
            return Node(self._native, self._native.repeat_node(part._number, matrix, label))
        if not isinstance(part, Scene):
            raise TypeError(
                "what is added must be a Scene, a Node of this scene, or a Light without a transform"
            )
        node = Node(self._native, self._native.add(part._native, matrix, label))
        if self._takes_up_axis:
            self.up_axis = part.up_axis
        return node

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Writes it, with its textures, as one .bmt file that renders the same pixels.

        Only with `force` does it replace a file that the scene came from.
        """
        self._native.save(path_of(path), bool(force))

    def copy(self) -> Scene:
        """A scene that is edited apart from this one."""
        return _scene_of(self._native.copy(), self._takes_up_axis)

    def __copy__(self) -> Scene:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Scene:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _scene_from_bmt, (*self._native.to_bmt(), self._takes_up_axis)

    def __repr__(self) -> str:
        counts = f"{len(self.nodes)} nodes, {len(self.materials)} materials and {len(self.lights)} lights"
        return f"<Scene of {self._native.triangle_count()} triangles, {counts}>"


def load(
    path: PathLike,
    *,
    allow: PathLike | Sequence[PathLike] | None = None,
    lighting: Literal["traced", "baked"] | None = None,
    palette: PathLike | None = None,
    variant: str | int | None = None,
    animation: str | int | None = None,
    frame: int | None = None,
    fps: float | None = None,
    strict: bool = False,
    threads: int | None = None,
) -> Scene:
    """Reads a scene in any format that the program reads, or raises `Error`.

    What is dropped, repaired or missing is a `SceneWarning`, or with `strict` an `Error`.

    Args:
        allow: Further folders whose files the scene may read.
        lighting: For a Quake or Half-Life map: trace its lights, or show its lightmaps.
        palette: Quake's palette.lmp, or a PAK that holds it.
        variant: For glTF: a variant of its materials, by name or number.
        animation: For glTF: the animation of `frame`, by name or number. The default is the first.
        frame: The pose at `frame / fps` seconds. `fps` is 24 by default.
    """
    options: dict[str, object] = {
        "allow": allow,
        "lighting": lighting,
        "palette": palette,
        "strict": strict,
        "threads": threads,
        "variant": variant,
        "animation": animation,
        "frame": frame,
        "fps": fps,
    }
    return _scene_of(_core.Scene.load([*words_of(options), b"--", path_of(path)]))


def _scene_of(native: _core.Scene, takes_up_axis: bool = False) -> Scene:
    scene = Scene.__new__(Scene)
    scene._native, scene._takes_up_axis = native, takes_up_axis
    return scene


def _scene_from_bmt(data: bytes, files: list[bytes], takes_up_axis: bool) -> Scene:
    return _scene_of(_core.Scene.from_bmt(data, files), takes_up_axis)


def _from_arrays(
    vertices: ArrayLike,
    faces: ArrayLike,
    normals: ArrayLike | None,
    uvs: ArrayLike | None,
    colors: ArrayLike | None,
    material: Material | Sequence[Material] | None,
    face_materials: ArrayLike | None,
    name: str,
) -> _core.Scene:
    points, corners = vertices_of(vertices), faces_of(faces)

    def at_vertices(given: object, what: str, width: int) -> NDArray[Any] | None:
        return (
            None if given is None else shaped(array_of(given, what), what, (len(points), width), np.float32)
        )

    rgba, is_srgb = (None, False) if colors is None else _with_opacity(array_of(colors, "colors"))
    default = Material(base_color=0.5 if rgba is None else 1.0)
    if rgba is not None and rgba.ndim == 2 and (rgba[:, 3:] < 1).any():
        default.alpha_mode = "blend"
    materials, places = _scene_of_materials(default if material is None else material, name)
    numbers = places[_material_numbers(face_materials, len(corners), len(places))]
    attributes = (
        at_vertices(normals, "normals", 3),
        at_vertices(uvs, "uvs", 2),
        at_vertices(rgba, "colors", 4),
    )
    return _core.Scene.from_arrays(materials, points, corners, numbers, *attributes, is_srgb, name)


def _scene_of_materials(
    given: Material | Sequence[Material], name: str
) -> tuple[_core.Scene, NDArray[np.uint32]]:
    """With the number of each, since a mix brings its other material along."""
    native, places = _core.Scene.empty(), []
    for material in given if isinstance(given, Sequence) else [given]:
        if not isinstance(material, Material):
            raise TypeError(f"material must be a Material or a list of them, not {type(material).__name__}")
        native.copy_material([], material._native, material._indices[0])
        Materials(native)[-1].name = material.name or name
        places.append(native.material_count() - 1)
    return native, np.array(places, np.uint32)


def _material_numbers(given: ArrayLike | None, faces: int, materials: int) -> NDArray[np.uint32]:
    if given is None and materials != 1:
        raise ValueError(f"with {materials} materials, face_materials must say which each face has")
    numbers = np.zeros(faces, np.uint32) if given is None else array_of(given, "face_materials", "iu")
    if numbers.size > 0 and not 0 <= numbers.min() <= numbers.max() < materials:
        raise ValueError(f"face_materials must be from 0 to {materials - 1}")
    return shaped(numbers, "face_materials", (faces,), np.uint32)


def _with_opacity(colors: NDArray[Any]) -> tuple[NDArray[Any], bool]:
    """Returns RGBA from 0 to 1, and whether it is sRGB."""
    is_srgb = colors.dtype == np.uint8
    if not is_srgb and colors.dtype.kind != "f" and colors.max(initial=0) > 1:
        raise TypeError(f"colors from 0 to 255 must be uint8, not {colors.dtype}")
    scaled = colors / 255 if is_srgb else colors
    if scaled.ndim == 2 and scaled.shape[1] == 3:
        return np.column_stack([scaled, np.ones(len(scaled))]), is_srgb
    return scaled, is_srgb
