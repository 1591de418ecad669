"""A video, a TIFF stack, one image or a folder of images, played as a camera."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from drivers.camera import Camera, CameraInfo, EndOfFootage, Frame
from drivers.cameras.footage.reel import Reel
from drivers.clock import Clock
from drivers.errors import CameraError, InputError

_MIN_RATE_HZ = 1e-4
_MAX_RATE_HZ = 1e5
_STILL_RATE_HZ = 1.0  # of a single image, whose one frame is at time 0 whatever the rate


class FootageCamera(Camera):
    """Delivers every frame, each no earlier than its time. `fps` overrides the footage's own times.

    Any fault of the file is an InputError, from open() or from the grab() that reaches it.
    """

    def __init__(self, path: Path, clock: Clock, fps: float | None = None) -> None:
        if fps is not None and not _MIN_RATE_HZ <= fps <= _MAX_RATE_HZ:
            raise InputError(f"--fps is {fps:g}. Give a rate from {_MIN_RATE_HZ:g} to {_MAX_RATE_HZ:g}.")
        self._path = path
        self._clock = clock
        self._fps = fps
        self._files = ExitStack()
        self._frames: Iterator[Frame] | None = None
        self._next: Frame | None = None
        self._fault: InputError | None = None

    def open(self) -> None:
        self.close()
        with ExitStack() as files, self._remembering_faults():
            reel = files.enter_context(_open_reel(self._path))
            rate_hz = self._rate_hz(reel)
            frames = self._timed_frames(reel, rate_hz)
            first = next(frames, None)
            if first is None:
                raise InputError(f"{self._path} holds no frames. Check that it was saved completely.")
            decoder = files.enter_context(ThreadPoolExecutor(1, "footage"))
            self._files = files.pop_all()
        height_px, width_px = first.image.shape
        bit_depth = 8 * first.image.itemsize
        self.info = CameraInfo(
            self._path.resolve().name, width_px, height_px, bit_depth, rate_hz, 0, reel.count
        )
        self._frames, self._next = _one_ahead(frames, decoder), first

    def grab(self, timeout_s: float) -> Frame | None:
        if self._frames is None:
            raise CameraError(f"{self._path} is not open. Call open() first.")
        if self._fault:
            raise self._fault
        deadline_s = self._clock.now() + timeout_s
        with self._remembering_faults():
            frame = self._next = self._next or next(self._frames, None)
        if frame is None:
            raise EndOfFootage
        if frame.time_s > deadline_s:
            self._clock.sleep_until(deadline_s)
            return None
        self._clock.sleep_until(frame.time_s)
        self._next = None
        return frame

    def close(self) -> None:
        self._frames = self._next = self._fault = None
        self._files.close()

    @contextmanager
    def _remembering_faults(self) -> Iterator[None]:
        """A reader that has failed yields nothing more, which must not pass for the end."""
        try:
            yield
        except InputError as error:
            self._fault = error
            raise
        except OSError as error:
            name = error.filename or self._path
            self._fault = InputError(f"Cannot read {name}: {error.strerror}. Check the path and the drive.")
            raise self._fault from error

    def _rate_hz(self, reel: Reel) -> float:
        if self._fps:
            return self._fps
        if reel.rate_hz and _MIN_RATE_HZ <= reel.rate_hz <= _MAX_RATE_HZ:
            return reel.rate_hz
        if reel.count == 1:
            return _STILL_RATE_HZ
        raise InputError(f"{self._path} states no usable frame rate. Give it with --fps.")

    def _timed_frames(self, reel: Reel, rate_hz: float) -> Iterator[Frame]:
        for index, (image, stated_s) in enumerate(reel.pictures):
            if index == 0:
                opened_s, first_stated_s, dtype = self._clock.now(), stated_s, image.dtype
                elapsed_s = 0.0
            elif self._fps or first_stated_s is None:
                elapsed_s = index / rate_hz
            elif stated_s is not None and stated_s - first_stated_s > elapsed_s:
                elapsed_s = stated_s - first_stated_s
            else:
                elapsed_s += 1 / rate_hz
            if image.dtype != dtype:
                raise InputError(
                    f"Frame {index} of {self._path} has {8 * image.itemsize} bits, and those before it "
                    f"{8 * dtype.itemsize}. Remove it, or convert all frames to one depth."
                )
            yield Frame(image, index, opened_s + elapsed_s)


def _one_ahead(frames: Iterator[Frame], decoder: Executor) -> Iterator[Frame]:
    """Each frame is decoded while the one before it is searched and saved."""
    coming = decoder.submit(next, frames, None)
    while frame := coming.result():
        coming = decoder.submit(next, frames, None)
        yield frame


def _open_reel(path: Path) -> AbstractContextManager[Reel]:
    # Imported here, so that rigs with a real camera never load the decoders.
    from drivers.cameras.footage.images import image_kind, images_in, open_images
    from drivers.cameras.footage.tiff import open_tiff
    from drivers.cameras.footage.video import open_video

    if path.is_dir():
        return open_images(images_in(path))
    if not path.is_file():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    if image_kind(path) == "TIFF":
        return open_tiff(path)
    if image_kind(path) and not _is_animated_png(path):
        return open_images([path])
    return open_video(path)


def _is_animated_png(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(4096)
    return head.startswith(b"\x89PNG") and b"\0\0\0\x08acTL" in head
