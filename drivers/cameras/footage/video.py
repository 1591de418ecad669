"""Video files, through PyAV."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from drivers.camera import Image
from drivers.cameras.footage.packets import DamageError, checked_packets
from drivers.cameras.footage.reel import MAX_PIXELS, Reel, check_size
from drivers.errors import InputError

# FFmpeg makes up 25 frames/s for these.
_BARE_STREAMS = ("h264", "hevc", "jpeg_pipe", "m4v", "mjpeg", "ser")
_CONTAINERS = "apng,asf,avi,cine,dv,flv,gif,ivf,matroska,mov,mpeg,mpegts,mxf,nut,ogg,yuv4mpegpipe"
_GIF_TRAILER = b";"
_OPTIONS = {
    # No playlists, file patterns or text drawn as video, and no other file or address opened.
    "format_whitelist": ",".join([_CONTAINERS, *_BARE_STREAMS]),
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_PIXELS),
}


@contextmanager
def open_video(path: Path) -> Iterator[Reel]:
    with path.open("rb") as file:
        try:
            container = av.open(file, "r", options=_OPTIONS)
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"{path} is not a video that can be read: it is damaged, cut short or of another kind. "
                "Give a video, a TIFF stack, an image or a folder of images."
            ) from error
        with container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.cctx is None:
                raise InputError(f"{path} holds no video that can be decoded. Convert it to AVI or MP4.")
            check_size(path, stream.cctx.width, stream.cctx.height)
            rate = None if container.format.name in _BARE_STREAMS else _rate_hz(container, stream)
            yield Reel(_pictures(path, container, stream, rate), rate, stream.frames or None)


def _rate_hz(container: InputContainer, stream: av.VideoStream) -> float | None:
    # An AVI's average counts the empty chunks that pad its frames.
    rate = stream.guessed_rate if container.format.name == "avi" else stream.average_rate
    return float(rate or stream.guessed_rate or 0) or None


def _pictures(
    path: Path, container: InputContainer, stream: av.VideoStream, rate_hz: float | None
) -> Iterator[tuple[Image, float | None]]:
    reformatter = VideoReformatter()
    is_avi = container.format.name == "avi"
    count = 0
    try:
        for packet in checked_packets(container, stream, rate_hz):
            for frame in stream.decode(packet):
                if frame.is_corrupt:
                    raise DamageError
                stamp = frame.dts if is_avi else frame.pts  # AVI stores no presentation times
                time_s = None if stamp is None or not rate_hz else float(stamp * (stream.time_base or 0))
                yield _grey(frame, reformatter), time_s
                count += 1
        if container.format.name == "gif" and _last_byte(path) != _GIF_TRAILER:
            raise DamageError
    except (av.FFmpegError, DamageError) as error:
        raise InputError(
            f"{path} is damaged or cut short after {count} frames. "
            "Copy it again from its source, or use --duration to stop before that point."
        ) from error


def _last_byte(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read()


def _grey(frame: av.VideoFrame, reformatter: VideoReformatter) -> Image:
    deep = max(component.bits for component in frame.format.components) > 8
    grey = reformatter.reformat(frame, format="gray16le" if deep else "gray", threads=1)
    # A copy, because the decoder may still predict later frames from this buffer.
    return grey.to_ndarray().copy()
