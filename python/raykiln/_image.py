from __future__ import annotations

from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._camera import Camera
from ._values import PathLike, number_of, path_of

ToneMap = Literal["neutral", "none"]


class Image:
    """A render, as arrays whose first row is the top. A notebook shows it, and NumPy takes it for its `color`.

    The arrays are yours: to change one changes nothing that is saved.
    """

    def __init__(self, native: _core.Image) -> None:
        self._native = native

    @cached_property
    def color(self) -> NDArray[np.float32]:
        """(H, W, 4): linear RGB that is premultiplied by alpha, denoised if that was asked for, and not exposed."""
        return self._native.color()

    @cached_property
    def aov(self) -> dict[str, NDArray[Any]]:
        """The layers that the option `aov` asked for.

        `depth` is (H, W) float32, along the camera's axis, and 1e10 where nothing is seen. The ids are (H, W)
        int32, and -1 there. The others are (H, W, 3) float32, and 0 there.
        """
        return self._native.layers()

    @cached_property
    def variance(self) -> NDArray[np.float32]:
        """(H, W, 3): the variance of each pixel's mean before any denoising, or 0 with only one sample."""
        return self._native.variance()

    @cached_property
    def samples(self) -> NDArray[np.int32]:
        """(H, W): how many samples each pixel took."""
        return self._native.samples()

    @property
    def size(self) -> tuple[int, int]:
        """The width and height."""
        return self._native.size()

    @property
    def camera(self) -> Camera:
        """The view that it shows, also if that was framed automatically. For a crop, it is the whole image's."""
        return Camera(**self._native.camera())

    @property
    def is_finished(self) -> bool:
        """False if the option `time` ended it short of its samples."""
        return self._native.is_finished()

    def srgb(self, *, exposure: float | None = None, tone_map: ToneMap | None = None) -> NDArray[np.uint8]:
        """(H, W, 3), or (H, W, 4) if it is transparent: the bytes of its PNG. The defaults are the render's."""
        return self._native.develop(*_style(exposure, tone_map))

    def save(
        self,
        path: PathLike,
        *,
        aov: str | None = None,
        exposure: float | None = None,
        tone_map: ToneMap | None = None,
        force: bool = False,
    ) -> None:
        """Writes an .exr, which holds all of it, or a .png or .jpg.

        Args:
            aov: Writes only this layer.
            exposure: In stops, for PNG and JPEG. The default is the render's, as for `tone_map`.
            force: Overwrites an unfinished render too. The scene's own files are never overwritten.
        """
        if aov is not None and aov not in self.aov:
            raise ValueError(f"the image has no layer {aov!r}, only {list(self.aov)}")
        self._native.save(path_of(path), *_style(exposure, tone_map), aov, bool(force))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.color, dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        return self._encoded("png")

    def _encoded(self, extension: str) -> bytes:
        with TemporaryDirectory() as folder:
            path = Path(folder, f"image.{extension}")
            self.save(path)
            return path.read_bytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return _image_from_exr, (self._encoded("exr"), self._native.style())

    def __repr__(self) -> str:
        return "<Image of {} x {} pixels>".format(*self.size)


def read_image(path: PathLike) -> Image:
    """Reads an EXR file that raykiln wrote, or raises `Error`."""
    return Image(_core.Image.read(path_of(path)))


def _style(exposure: float | None, tone_map: ToneMap | None) -> tuple[float | None, bool | None]:
    if tone_map not in (None, "neutral", "none"):
        raise ValueError(f'tone_map must be "neutral" or "none", not {tone_map!r}')
    stops = None if exposure is None else number_of(exposure, "exposure")
    return stops, None if tone_map is None else tone_map == "neutral"


def _image_from_exr(data: bytes, style: tuple[float, bool]) -> Image:
    with TemporaryDirectory() as folder:
        path = Path(folder, "image.exr")
        path.write_bytes(data)
        return Image(read_image(path)._native.with_style(*style))
