"""Exports a video that presentation programs play: H.264 in yuv420p, with its index first."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

import av
import cv2
import numpy as np

from drivers.camera import Image
from drivers.errors import WormtrackError
from tracker.analysis.formats.frames import (
    Indices,
    beat_of,
    centroids_in_crops_px,
    crop_sizes_px,
    frames_with_worm,
    sampled_crops,
)
from tracker.analysis.formats.mp4.picture import CAPTION_PX, SIDE_PX, Painter
from tracker.analysis.formats.request import Exported, Request
from tracker.analysis.posture.postures import Postures
from tracker.recording.files import new_file

HIGHEST_RATE_HZ = 60
POSTURE_FRAMES = 1200  # measured at a time
# Slower presets take thrice as long to save a tenth of the size. The colours are those OpenCV converts to.
_ENCODING = {"crf": "23", "preset": "ultrafast", "colorspace": "smpte170m", "color_range": "tv"}

type _DrawMidline = Callable[[Image, int, complex], None]


def write(request: Request) -> Exported:
    frames_with_worm(request.recording)
    beat = beat_of(request.recording)
    ticks_per_s = request.speed / beat.period_s
    rate_hz = Fraction(min(ticks_per_s, HIGHEST_RATE_HZ))
    rate_hz = rate_hz.limit_denominator(max(1001, round(1000 / rate_hz)))
    ticks = np.arange(0, beat.ticks[-1] + 1, max(ticks_per_s / HIGHEST_RATE_HZ, 1))
    frames = np.searchsorted(beat.ticks, ticks, side="right") - 1  # in a gap, the last frame stays
    with new_file(request.out) as file:
        file.close()  # FFmpeg needs the name, to read the video back and move its index
        try:
            _encode(f"file:{request.out}", _pictures(request, frames), rate_hz)
        except av.FFmpegError as error:
            if isinstance(error, OSError):
                raise
            raise WormtrackError(f"Cannot make {request.out}: {error.strerror}. Try a TIFF stack.") from error
    pace = "in real time" if request.speed == 1 else f"at {request.speed:g} times the speed"
    return Exported((request.out,), f"{float(len(frames) / rate_hz):.1f} s of video, {pace},")


def _encode(url: str, pictures: Iterator[Image], rate_hz: Fraction) -> None:
    with av.open(url, "w", "mp4", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", rate_hz, _ENCODING)
        encoder = stream.cctx
        encoder.width, encoder.height, encoder.pix_fmt = SIDE_PX, SIDE_PX + CAPTION_PX, "yuv420p"
        for number, picture in enumerate(pictures):
            planes = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420), np.uint8)
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def _pictures(request: Request, frames: Indices) -> Iterator[Image]:
    recording = request.recording
    centroids_px, time_s = centroids_in_crops_px(recording), recording.column("time_s")
    found = frames_with_worm(recording)
    near, far = centroids_px[found], (crop_sizes_px(recording) - centroids_px)[found]
    # One scale for all crops, so that the worm does not pulse.
    field_px = 2 * float(np.percentile(np.max([near.real, near.imag, far.real, far.imag], axis=0), 99))
    painter = Painter(field_px, sampled_crops(recording), request.um_per_px, request.speed)
    draw_midline = _midline_drawer(request, painter) if request.midline else None
    for number, (frame, crop) in enumerate(zip(frames.tolist(), recording.crops(frames), strict=True)):
        request.on_progress(number / len(frames))
        picture = painter.no_worm() if crop is None else painter.worm(crop, centroids_px[frame])
        if draw_midline and crop is not None:
            draw_midline(picture, frame, centroids_px[frame])
        yield painter.with_caption(picture, time_s[frame])


def _midline_drawer(request: Request, painter: Painter) -> _DrawMidline:
    from tracker.analysis.posture.reading import postures_of

    @lru_cache(1)
    def postures_from(start: int) -> Postures:
        return postures_of(request.recording, range(len(request.recording))[start : start + POSTURE_FRAMES])

    def draw(picture: Image, frame: int, centroid_px: complex) -> None:
        row = frame % POSTURE_FRAMES
        postures = postures_from(frame - row)
        if postures.has_midline[row]:
            painter.draw_midline(picture, postures.midline_px[row], centroid_px, postures.head_is_known[row])

    return draw
