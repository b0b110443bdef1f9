"""Keywords as the words of a command line, which the program's own parser then reads."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ._camera import Camera
from ._values import Color, PathLike, array_of


class Options(TypedDict, total=False):
    """The program's options, with underscores, for `render` and `Engine`. `raykiln --help` describes each.

    None stands for the default. A value may also be the text that the command line would have.
    """

    output: PathLike | Sequence[PathLike] | None
    """Files to write as well, which may hold {name}, {frame} and {aov}. An EXR is also a checkpoint."""
    size: tuple[int, int] | None
    """Width and height."""
    crop: tuple[int, int, int, int] | None
    filter: Literal["box", "tent", "gaussian"] | None
    transparent: bool
    exposure: float | None
    tone_map: Literal["neutral", "none"] | None

    spp: int | None
    seed: int | None
    depth: int | None
    clamp: float | None
    noise: float | None
    denoise: bool
    aov: str | Sequence[str] | None

    background: Color | None
    ground: Color | None
    """A colour, or "shadow"."""
    color: Color | None
    lights: bool | None
    studio: bool | None
    env: PathLike | None
    sky: tuple[float, float] | None
    """The sun's elevation and azimuth."""
    env_strength: float | None
    env_rotate: float | None

    camera: Camera | str | int | None
    """A `Camera`, one of the scene's by name or number, or "auto"."""
    eye: ArrayLike | None
    look_at: ArrayLike | None
    up: ArrayLike | None
    up_axis: Literal["y", "z"] | None
    fov: float | None
    ortho: float | None
    intrinsics: tuple[float, float, float, float] | None
    elevation: float | None
    lens_radius: float | None
    focus: float | None
    panorama: bool

    poses: PathLike | None
    report: PathLike | None
    allow: PathLike | Sequence[PathLike] | None
    lighting: Literal["traced", "baked"] | None
    palette: PathLike | None
    variant: str | int | None
    animation: str | int | None
    frame: int | tuple[int, int] | None
    """One, or the first and the last of a sequence, which gives a list of images."""
    fps: float | None

    time: float | None
    require_spp: bool
    checkpoint: float | None
    resume: bool
    force: bool
    shard: tuple[int, int] | None
    threads: int | None
    isa: Literal["avx512", "avx2", "portable"] | None
    stats: bool
    quiet: bool
    strict: bool


# These two change what `render` returns, so they are parameters of their own.
NAMES = frozenset({*Options.__annotations__, "orbit", "views"})
READING = ("allow", "lighting", "palette", "variant", "animation", "frame", "fps")
_FLAGS = ("transparent", "denoise", "panorama", "require_spp", "resume", "force", "stats", "quiet", "strict")
_COLORS = ("background", "ground", "color")
_SEPARATORS = {"size": "x", "shard": "/", "frame": "-"}
_LENSES = ("fov", "ortho", "intrinsics", "panorama")


def _fields_of(camera: Camera) -> dict[str, object]:
    return {name: value for name, value in vars(camera).items() if value is not None and value is not False}


def over_defaults(options: Mapping[str, object], defaults: Mapping[str, object]) -> dict[str, object]:
    """A `Camera` among the options displaces the defaults of whatever it sets."""
    own = _fields_of(camera) if isinstance(camera := options.get("camera"), Camera) else {}
    displaced = {*own, *(_LENSES if own.keys() & _LENSES else ())}
    return {name: value for name, value in defaults.items() if name not in displaced} | dict(options)


def _with_camera_spelled_out(options: Mapping[str, object]) -> Mapping[str, object]:
    """Puts the fields of a `Camera` in its place. Options beside it come first."""
    if not isinstance(camera := options.get("camera"), Camera):
        if not (camera is None or isinstance(camera, str | Integral)):
            raise TypeError(f"camera must be a Camera, a name or a number, not {type(camera).__name__}")
        return options
    given = {name: value for name, value in options.items() if value is not None}
    size = given.get("size", camera.size)
    if camera.intrinsics is not None and _text("size", size) != _text("size", camera.size):
        raise ValueError(f"the camera's intrinsics are for the size {camera.size}, and not for {size}")
    return {**_fields_of(camera), **given, "camera": "auto"}


def words_of(options: Mapping[str, object]) -> list[bytes]:
    if unknown := sorted(options.keys() - NAMES):
        raise TypeError(f"there is no option {unknown[0]!r}; help(raykiln.Options) lists them")
    options = _with_camera_spelled_out(options)
    if options.get("denoise"):
        find_denoiser()
    words = [word for name, value in options.items() if value is not None for word in _words(name, value)]
    return [os.fsencode(word) for word in words]


def _words(name: str, value: object) -> Iterator[str]:
    option = "--" + name.replace("_", "-")
    if name in _FLAGS:
        if not isinstance(value, bool | np.bool_ | Integral):
            raise TypeError(f"{name} must be True or False, not {value!r}")
        yield from [option] * bool(value)
    elif (name == "aov" and isinstance(value, list | tuple | set) and not value) or (
        name in _COLORS and value is False
    ):
        return
    else:
        is_repeated = name in ("output", "allow") and isinstance(value, list | tuple)
        for one in value if is_repeated else [value]:  # type: ignore[attr-defined]
            text = _text(name, one)
            if not text or "\0" in text:
                raise ValueError(f"{name} cannot be {one!r}")
            yield f"{option}={text}"


def _text(name: str, value: object) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if name == "aov" and isinstance(value, list | tuple | set):
        return ",".join(value)
    numbers = array_of(value, name)
    if numbers.ndim == 0 and name in _COLORS:
        numbers = numbers.repeat(3)
    return _SEPARATORS.get(name, ",").join(repr(number) for number in numbers.ravel().tolist())


def find_denoiser() -> None:
    """A conda environment has it in a folder that the loader does not search."""
    library = os.path.join(sys.prefix, "lib", "libOpenImageDenoise.so.2")
    if os.path.exists(library):
        ctypes.CDLL(library)
