from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from . import _core
from ._image import Image
from ._options import READING, Options, over_defaults, words_of
from ._scene import Scene, load
from ._values import PathLike, path_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Progress = Callable[[float], object] | bool | None
OnImage = Callable[[Image], object] | None


class Engine:
    """Makes any number of pictures of one scene, and prepares it only once.

    It follows edits of the scene, and builds again only the trees that they touch. A picture never depends on
    those before it. Threads that share an engine take turns.
    """

    __slots__ = ("__weakref__", "_callers", "_native", "_options", "_scene")

    def __init__(self, scene: Scene | PathLike, **options: Unpack[Options]) -> None:
        """Takes a scene or reads a file. The options are defaults for `render`."""
        self._options: dict[str, object] = dict(options)
        _core.check_options(words_of(self._options))
        if not isinstance(scene, Scene):
            reading: dict[str, Any] = {name: self._options.pop(name, None) for name in READING}
            scene = load(
                scene, strict=options.get("strict", False), threads=options.get("threads"), **reading
            )
        self._scene = scene
        self._native = _core.Engine()
        self._callers: set[int] = set()

    @property
    def scene(self) -> Scene:
        return self._scene

    @overload
    def render(self, *, progress: Progress = None, **options: Unpack[Options]) -> Image: ...

    @overload
    def render(
        self,
        *,
        orbit: int | None = None,
        views: PathLike | None = None,
        on_image: OnImage = None,
        progress: Progress = None,
        **options: Unpack[Options],
    ) -> list[Image]: ...

    def render(
        self, *, on_image: OnImage = None, progress: Progress = None, **options: object
    ) -> Image | list[Image] | None:
        """Does what `raykiln.render` does, for this scene."""
        chosen = over_defaults(options, self._options)
        if late := [name for name in READING if chosen.get(name) is not None]:
            raise ValueError(f"{late[0]} acts when a file is read, so give it to raykiln.load")
        job = _Job(chosen, on_image, progress)
        if (caller := threading.get_ident()) in self._callers:  # From a callback, which the engine waits for.
            _core.Engine().render(self._scene._native, job.words, job.progress, job.take)
        else:
            self._callers.add(caller)
            try:
                self._native.render(self._scene._native, job.words, job.progress, job.take)
            finally:
                self._callers.discard(caller)
        return job.result(chosen.get("orbit") is not None or chosen.get("views") is not None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _engine_again, (self._scene, self._options)


@overload
def render(  # type: ignore[overload-overlap]
    scene: Scene | PathLike, *, progress: Progress = None, **options: Unpack[Options]
) -> Image: ...


@overload
def render(
    scene: Scene | PathLike | Sequence[PathLike],
    *,
    orbit: int | None = None,
    views: PathLike | None = None,
    on_image: OnImage = None,
    progress: Progress = None,
    **options: Unpack[Options],
) -> list[Image]: ...


def render(
    scene: Scene | PathLike | Sequence[PathLike],
    *,
    on_image: OnImage = None,
    progress: Progress = None,
    **options: Any,
) -> Image | list[Image] | None:
    """Makes a picture with the pixels that the program would give. For several, keep an `Engine`.

    With `orbit`, `views` or a range of frames, a folder or a list of files, it returns a list of images.
    A picture that `resume` finds finished as a PNG or JPEG is not read, and is missing from the list or None.

    Ctrl-C raises `KeyboardInterrupt`, after the samples so far are saved to any `output`.

    Args:
        scene: A scene, a file, a folder, or a list of files and folders.
        on_image: Is given each image as it is finished, so that a long sequence need not fit in memory. The
            list that is returned is then empty.
        progress: A function that is given the share that is done, or whether to draw a bar. By default, long
            work has one in a terminal or a notebook.
        **options: The program's, with underscores: see `Options`.
    """
    if isinstance(scene, Scene):
        return Engine(scene).render(on_image=on_image, progress=progress, **options)
    is_list = isinstance(scene, list | tuple)
    paths = [path_of(path) for path in (scene if is_list else [scene])]  # type: ignore[union-attr, arg-type]
    job = _Job(options, on_image, progress)
    are_many = _core.render_files([*job.words, *[b"--"] * bool(paths), *paths], job.progress, job.take)
    return job.result(are_many or is_list)


class _Job:
    def __init__(self, options: Mapping[str, object], on_image: OnImage, progress: Progress) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be a function, True or False, not {progress!r}")
        self.words = words_of(options)
        self.progress = False if progress is None and options.get("quiet") else progress
        self._on_image = on_image
        self._images: list[Image] = []

    def take(self, native: _core.Image) -> None:
        (self._images.append if self._on_image is None else self._on_image)(Image(native))

    def result(self, are_many: bool) -> Image | list[Image] | None:
        return self._images if are_many or self._on_image is not None else next(iter(self._images), None)


def _engine_again(scene: Scene, options: dict[str, Any]) -> Engine:
    return Engine(scene, **options)
