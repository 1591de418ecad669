"""Opens a rig's camera and times its frames."""

from collections.abc import Iterator

from drivers.camera import Camera
from tracker.bench.picture import picture_flaws
from tracker.doctor.advice import LOST_FRAMES, SLOW_FRAMES, usual_causes
from tracker.doctor.result import Outcome, Result

TIMED_S = 1
SLOWEST_SHARE = 0.9


def examine_camera(camera: Camera, driver: str, wanted_hz: float) -> Iterator[Result]:
    with camera:
        first = last = camera.await_frame()
        lost = 0
        while last.time_s - first.time_s < TIMED_S:
            last = camera.await_frame()
            lost += last.lost_before
        info = camera.info
    form = f"{info.width_px} × {info.height_px} px, {info.bit_depth} bits"
    yield Result("Rig camera", f"{info.name}: {form}, exposure {1000 * info.exposure_s:g} ms")
    rate_hz = (last.id - first.id - lost) / (last.time_s - first.time_s)
    text = f"{rate_hz:.1f} frames/s, of {wanted_hz:g} asked for; {lost} lost"
    if lost or rate_hz < SLOWEST_SHARE * wanted_hz:
        yield Result(
            "Frame rate", text, Outcome.NOTE, usual_causes(driver, LOST_FRAMES if lost else SLOW_FRAMES)
        )
    else:
        yield Result("Frame rate", text)
    for flaw in picture_flaws(last.image, info.bit_depth, None):
        yield Result("Picture", flaw, Outcome.NOTE)
