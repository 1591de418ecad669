"""What the window costs the loop, how fast it draws and scrubs, and whether freezing it loses anything.

It draws offscreen unless QT_QPA_PLATFORM names a real display.
"""

import itertools
import os
import statistics
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from drivers.camera import Camera, Frame
from drivers.stages.settings import StageSettings
from gui.theme import Theme, apply_theme
from tests.benchmarks.report import report
from tests.gui.driving import Technician, new_window
from tests.simulation import simulated_rig
from tests.tracker.bench.recordings import circling_row
from tests.tracker.recording.samples import METADATA
from tracker import open_recording
from tracker.bench.bench import Bench
from tracker.devices import rig_devices
from tracker.recording.disk import RealDisk
from tracker.recording.images import encode
from tracker.recording.schema import Ending, Event, Outcome
from tracker.recording.writer import NewFrame, Writer
from tracker.settings.plan import Plan

WIDTH_PX, HEIGHT_PX = 1920, 1200  # of the camera's frames, and of the window
ROUNDS, ROUND_S = 5, 3
FREEZE_S = 5
SCRUBS = 200


class TirelessCamera(Camera):
    """Always has a frame ready, so that only the computer limits the loop."""

    def __init__(self, simulated, clock):
        with simulated:
            images = [simulated.grab(5).image for _ in range(20)]
        self.info, self._clock = simulated.info, clock
        self._frames = enumerate(itertools.cycle(images + images[::-1]))

    def open(self):
        pass

    def close(self):
        pass

    def grab(self, timeout_s):
        number, image = next(self._frames)
        return Frame(image, number, self._clock.now())


def tireless_devices(rig):
    devices = rig_devices(rig)
    devices.camera, devices.true_centroid_um = TirelessCamera(devices.camera, devices.clock), None
    return devices


def large_rig(fps, **settings):
    return simulated_rig(fps, width_px=WIDTH_PX, height_px=HEIGHT_PX, **settings)


def pass_time(duration_s):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * duration_s), loop.quit)
    loop.exec()


def wait_until(condition, timeout):
    deadline_s = time.perf_counter() + timeout / 1000
    while not condition():
        assert time.perf_counter() < deadline_s
        pass_time(0.02)


@contextmanager
def technician(folder):
    window = new_window(folder)
    window.setGeometry(0, 0, WIDTH_PX, HEIGHT_PX)
    window.show()
    try:
        yield Technician(window, wait_until)
    finally:
        window.shut_down()
        window.deleteLater()
        pass_time(0.1)


def rates_hz(wait, *counters):
    wait(0.7)
    start_s, before = time.perf_counter(), np.array([count() for count in counters])
    wait(ROUND_S)
    return ([count() for count in counters] - before) / (time.perf_counter() - start_s)


def headless_rate_hz(rig, folder):
    with Bench(rig) as bench:
        bench.record(folder, Plan())
        return rates_hz(time.sleep, lambda: bench.session.status().frames_seen)[0]


def windowed_rates_hz(rig, folder):
    """Of the loop, and of new pictures drawn."""
    with technician(folder) as user:
        user.microscope.connect_to(rig)
        user.await_worm()
        user.record(duration_min=5, rate_hz=2)
        return rates_hz(
            pass_time, lambda: user.status.frames_seen, lambda: user.live.view.picture.pictures_drawn
        )


def live(folder):
    flat_out = large_rig(30, stage=StageSettings(driver="none"))
    for name, rig, devices in (
        ("following the simulator at 60 frames/s", large_rig(60), nullcontext()),
        (
            "with frames as fast as it takes them",
            flat_out,
            patch("tracker.bench.bench.rig_devices", tireless_devices),
        ),
    ):
        with devices:
            rounds = [(headless_rate_hz(rig, folder), *windowed_rates_hz(rig, folder)) for _ in range(ROUNDS)]
        headless_hz, loop_hz, drawn_hz = np.median(rounds, axis=0)
        share = loop_hz / headless_hz
        measured = f"{share:.0%} ({loop_hz:.0f} of {headless_hz:.0f} frames/s)"
        report(f"Loop with the window open, {name}", measured, "≥ 90%", share >= 0.9)
        report(
            f"View at {WIDTH_PX}×{HEIGHT_PX} meanwhile", f"{drawn_hz:.1f} frames/s", "≥ 30", drawn_hz >= 30
        )


def freeze(folder):
    """Busy, not asleep, so that it competes for the interpreter too. Every camera frame is saved."""
    with technician(folder) as user:
        user.microscope.connect_to(simulated_rig(30))
        user.await_worm()
        run = user.record(duration_min=(FREEZE_S + 4) / 60, rate_hz=30)
        pass_time(2)
        thaw_s = time.perf_counter() + FREEZE_S
        while time.perf_counter() < thaw_s:
            pass
        user.wait(lambda: run.quality)
    with open_recording(run.path) as recording:
        summary = recording.summary()
    lost, unseen = summary.dropped + summary.camera_frames_lost, summary.frames - summary.found
    measured = f"{lost} of {summary.frames + summary.dropped} frames lost, {unseen} without the worm"
    report(f"GUI thread busy for {FREEZE_S} s", measured, "0 and 0", lost == unseen == 0)


def long_recording(path, duration_s):
    """At 2 Hz, with a wandering path, an event a minute, and a small crop to spare the disk."""
    rng = np.random.default_rng(0)
    crop = encode(rng.integers(100, 104, (48, 64), np.uint8), True)
    places_um = np.cumsum(rng.normal(0, 60, (2 * duration_s, 2)), axis=0).tolist()
    writer = Writer(path, METADATA, RealDisk())
    for start in range(0, len(places_um), 120):
        rows = (
            circling_row(number)._replace(x_um=x_um, y_um=y_um, crop_width_px=64, crop_height_px=48)
            for number, (x_um, y_um) in enumerate(places_um[start : start + 120], start)
        )
        writer.append([NewFrame(row, crop, None) for row in rows], [Event(start / 2, "worm lost", "Gone.")])
    writer.finish(Outcome(Ending.FINISHED, 0, 0))
    return path


def scrub_s(user, path):
    """The median time from a jump of the slider until all is drawn, and the time to open."""
    start_s = time.perf_counter()
    user.window.open_recording(path)
    user.wait(lambda: user.review.transport.isVisible())
    pass_time(0.02)
    opening_s, slider, times_s = time.perf_counter() - start_s, user.review.transport.slider, []
    drawn = user.review.picture.pictures_drawn
    for frame in np.random.default_rng(0).choice(range(1, slider.maximum()), SCRUBS, replace=False):
        start_s = time.perf_counter()
        slider.setValue(int(frame))
        for _ in range(3):  # the plots ask to be drawn only in the second turn
            QApplication.processEvents()
        times_s.append(time.perf_counter() - start_s)
    assert user.review.picture.pictures_drawn - drawn >= SCRUBS
    return statistics.median(times_s), opening_s


def scrub(folder):
    paths = [long_recording(folder / f"{duration_s}.h5", duration_s) for duration_s in (300, 86_400)]
    with technician(folder) as user:
        (short_s, _), (long_s, opening_s) = (scrub_s(user, path) for path in paths)
    measured = f"{long_s / short_s:.2f}× ({long_s * 1e3:.1f} against {short_s * 1e3:.1f} ms)"
    measured += f"; it opens in {opening_s:.1f} s"
    report("Scrubbing 24 hours against 5 minutes", measured, "≤ 2×", long_s <= 2 * short_s)


def main(parts=(live, freeze, scrub)):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setStyle("Fusion")
    apply_theme(app, Theme.LIGHT)
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
