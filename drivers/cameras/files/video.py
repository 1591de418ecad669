"""Video files, through PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from drivers.camera import Image
from drivers.cameras.files.reel import MAX_PIXELS, Reel, check_size
from drivers.errors import InputError

# FFmpeg makes up 25 frames/s for these.
_BARE_STREAMS = ("h264", "hevc", "jpeg_pipe", "m4v", "mjpeg", "ser")
_CONTAINERS = "apng,asf,avi,cine,dv,flv,gif,ivf,matroska,mov,mpeg,mpegts,mxf,nut,ogg,yuv4mpegpipe"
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
            container = av.open(file, "r", options=_OPTIONS, metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"{path} is not a video that can be read: it is damaged, cut short or of another kind. "
                "Give a video, a TIFF stack, an image or a folder of images."
            ) from error
        with container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise InputError(f"{path} holds no video that can be decoded. Convert it to AVI or MP4.")
            check_size(path, stream.width, stream.height)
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
    reached_s = 0.0
    try:
        for packet in container.demux():
            reached_s = max(reached_s, _end_s(packet, packet.dts if is_avi else packet.pts, rate_hz))
            if packet.stream is not stream:
                continue
            if packet.is_corrupt:
                raise _damaged(path, count)
            for frame in stream.decode(packet):
                if frame.is_corrupt:
                    raise _damaged(path, count)
                stamp = frame.dts if is_avi else frame.pts  # AVI stores no presentation times
                time_s = None if stamp is None or not rate_hz else float(stamp * (stream.time_base or 0))
                yield _grey(frame, reformatter), time_s
                count += 1
    except av.FFmpegError as error:
        raise _damaged(path, count) from error
    if rate_hz and reached_s < _stated_length_s(container, stream) - 0.75 / rate_hz:
        raise _damaged(path, count)


def _end_s(packet: "av.Packet[av.stream.Stream]", stamp: int | None, rate_hz: float | None) -> float:
    if stamp is None or not packet.time_base or not rate_hz:
        return 0
    return float(stamp * packet.time_base) + max(
        float((packet.duration or 0) * packet.time_base), 1 / rate_hz
    )


def _stated_length_s(container: InputContainer, stream: av.VideoStream) -> float:
    if container.format.name == "avi":  # FFmpeg shrinks an AVI's duration to fit a truncated file
        return float(stream.frames * (stream.time_base or 0))
    return (container.duration or 0) / av.time_base


def _grey(frame: av.VideoFrame, reformatter: VideoReformatter) -> Image:
    deep = max(component.bits for component in frame.format.components) > 8
    grey = reformatter.reformat(frame, format="gray16le" if deep else "gray", threads=1)
    # A copy, because the decoder may still predict later frames from this buffer.
    return grey.to_ndarray().copy()


def _damaged(path: Path, count: int) -> InputError:
    return InputError(
        f"{path} is damaged or cut short after {count} frames. "
        "Copy it again from its source, or use --duration to stop before that point."
    )
