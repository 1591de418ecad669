"""What the window costs the loop, how fast it draws, and how long it keeps a technician waiting.

Each wait is set against the same work by the API: in a new process wherever the window starts one.
A freeze is the longest time for which the GUI thread handled no event.
It draws offscreen unless QT_QPA_PLATFORM names a real display.
"""

import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

import gui.app
from drivers.camera import Camera, Frame
from drivers.stages.settings import StageSettings
from gui.theme import Theme, apply_theme
from tests.benchmarks.report import report
from tests.gui.driving import Technician, new_window
from tests.simulation import simulate, simulated_rig
from tests.tracker.bench.recordings import circling_row
from tests.tracker.recording.samples import METADATA
from tracker import open_recording
from tracker.analysis import features_of
from tracker.analysis.posture.reading import postures_of
from tracker.bench.bench import Bench
from tracker.bench.daybook import day_folder, list_recordings
from tracker.bench.review.midlines import BLOCK_FRAMES
from tracker.bench.review.playback import Playback
from tracker.devices import rig_devices
from tracker.recording.disk import RealDisk
from tracker.recording.images import encode
from tracker.recording.schema import Ending, Event, Outcome
from tracker.recording.writer import NewFrame, Writer
from tracker.settings.checking import changed
from tracker.settings.plan import Experiment, Plan

WIDTH_PX, HEIGHT_PX = 1920, 1200  # of the camera's frames, and of the window
ROUNDS, ROUND_S = 5, 3
FREEZE_S = 5
SCRUBS = 200
STARTS = 3
MOST_START_RATIO, MOST_WAIT_RATIO = 3, 1.5
UNNOTICED_S = 0.1  # a wait that is this much longer, or a freeze this long
LISTENING_MS = 2

BARE_WINDOW = """
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([])
window = QMainWindow()
window.resize(1440, 860)
window.paintEvent = lambda event: (print(flush=True), app.exit())
window.show()
app.exec()
"""
OUR_WINDOW = """
import pathlib, sys, platformdirs
from gui.app import main
from gui.widgets.picture_view import PictureView
from gui.window import Window

for folder in ("user_config_path", "user_documents_path", "user_log_path"):
    setattr(platformdirs, folder, lambda *names, **options: pathlib.Path.cwd())

Window.paintEvent = lambda *_: print("window", flush=True)
PictureView._draw_scale_bar = lambda view, *_: (print("picture", flush=True), view.window().closed.emit())
sys.argv[1:] = ["--sim"]
main()
"""
FIRST_PICTURE = """
import time
from tracker.analysis import features_of
from tracker.bench.bench import Bench
from tracker.settings.rig import SIMULATED_RIG
with Bench(SIMULATED_RIG) as bench:
    while not bench.session.status().shot:
        time.sleep(0.002)
    print(flush=True)
"""


class TirelessCamera(Camera):
    """Always has a frame ready, so that only the computer limits the loop."""

    pause_s = 0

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
        if self.pause_s:
            time.sleep(self.pause_s)
        number, image = next(self._frames)
        return Frame(image, number, self._clock.now())


def tireless_devices(rig, port):
    devices = rig_devices(rig, port=port)
    devices.camera, devices.true_centroid_um = TirelessCamera(devices.camera, devices.clock), None
    return devices


def large_rig(fps, **settings):
    return simulated_rig(fps, width_px=WIDTH_PX, height_px=HEIGHT_PX, **settings)


def pass_time(duration_s):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * duration_s), loop.quit)
    loop.exec()


def wait_until(condition, timeout):
    """With more patience than a test has, for a report on a busy computer."""
    deadline_s = time.perf_counter() + 10 * timeout / 1000
    while not condition():
        assert time.perf_counter() < deadline_s
        pass_time(0.005)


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
    """The median time from a jump of the slider until all is drawn, and the wait for it to open."""
    opening = window_s(user, lambda: user.window.open_recording(path), user.review.transport.isVisible)
    pass_time(0.02)
    slider, times_s = user.review.transport.slider, []
    drawn = user.review.picture.pictures_drawn
    for frame in np.random.default_rng(0).choice(range(1, slider.maximum()), SCRUBS, replace=False):
        start_s = time.perf_counter()
        slider.setValue(int(frame))
        for _ in range(3):  # the plots ask to be drawn only in the second turn
            QApplication.processEvents()
        times_s.append(time.perf_counter() - start_s)
    assert user.review.picture.pictures_drawn - drawn >= SCRUBS
    return statistics.median(times_s), opening


def scrub(folder):
    paths = [long_recording(folder / f"{duration_s}.h5", duration_s) for duration_s in (300, 86_400)]
    with technician(folder) as user:
        (short_s, _), (long_s, opening) = (scrub_s(user, path) for path in paths)
    measured = f"{long_s / short_s:.2f}× ({long_s * 1e3:.1f} against {short_s * 1e3:.1f} ms)"
    report("Scrubbing 24 hours against 5 minutes", measured, "≤ 2×", long_s <= 2 * short_s)
    report_wait("Opening those 24 hours", opening, api_s(lambda: Playback(paths[1]).close()))


def script_times_s(
    script,
    folder,
):
    """From the start of a new process to the first time that it prints each line."""
    start_s, times_s = time.perf_counter(), {}
    with subprocess.Popen([sys.executable, "-c", script], cwd=folder, stdout=subprocess.PIPE) as process:
        for line in process.stdout:
            times_s.setdefault(line, time.perf_counter() - start_s)
    assert process.returncode == 0
    return list(times_s.values())


def script_s(script, folder):
    return script_times_s(f"import pathlib, tracker\n{script}\nprint(flush=True)", folder)[0]


def api_s(work, is_done=lambda: True):
    start_s = time.perf_counter()
    work()
    while not is_done():
        time.sleep(0.005)
    return time.perf_counter() - start_s


def window_s(user, act, is_done):
    """The wait until the outcome has been drawn, and the longest freeze meanwhile."""
    heard_s = [time.perf_counter()]
    timer = QTimer(interval=LISTENING_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: heard_s.append(time.perf_counter()))
    timer.start()
    act()
    user.wait(is_done)
    for _ in range(3):
        QApplication.processEvents()
    heard_s.append(time.perf_counter())
    timer.stop()
    return heard_s[-1] - heard_s[0], np.diff(heard_s).max()


def report_wait(what, waited, api_s):
    wait_s, freeze_s = waited
    measured = f"{wait_s / api_s:.1f}× ({wait_s:.2f} against {api_s:.2f} s); freeze {freeze_s * 1e3:.0f} ms"
    target = f"≤ {MOST_WAIT_RATIO}× or {UNNOTICED_S} s more; freeze ≤ {UNNOTICED_S * 1e3:.0f} ms"
    is_quick = wait_s <= max(MOST_WAIT_RATIO * api_s, api_s + UNNOTICED_S)
    report(what, measured, target, is_quick and freeze_s <= UNNOTICED_S)


def start(folder):
    scripts = BARE_WINDOW, OUR_WINDOW, FIRST_PICTURE
    rounds = [
        [time_s for script in scripts for time_s in script_times_s(script, folder)] for _ in range(STARTS)
    ]
    bare_s, drawn_s, picture_s, script_s = np.median(rounds, axis=0)
    for what, ours_s, theirs_s, most in (
        ("Start to the drawn window, against a bare PySide6 one", drawn_s, bare_s, MOST_START_RATIO),
        ("Start to the first simulated picture, against a script", picture_s, script_s, MOST_WAIT_RATIO),
    ):
        measured = f"{ours_s / theirs_s:.1f}× ({ours_s:.2f} against {theirs_s:.2f} s)"
        report(what, measured, f"≤ {most}×", ours_s <= most * theirs_s)


def record(folder, width_px, height_px):
    """With a strain typed, so that the simulator changes its plate first."""
    rig = simulated_rig(10, width_px=width_px, height_px=height_px, seed=31)
    with Bench(rig) as bench:
        api_s(lambda: None, lambda: bench.session.status().shot)
        plan = Plan(experiment=Experiment(strain="nic-1"))
        theirs_s = api_s(lambda: bench.record(folder, plan), lambda: bench.run.saved_frames)
    with technician(folder) as user:
        user.microscope.connect_to(rig)
        user.await_worm()
        user.live.details.fields.texts["strain"].setText("nic-1")
        waited = window_s(
            user, user.live.run.record.click, lambda: re.match(r"[1-9].* saved", user.live.run.counts.text())
        )
    report_wait(f"Record to the first saved frame, at {width_px}×{height_px}", waited, theirs_s)


def verdict(folder, frames):
    """The frames come as fast as they can be saved, and at the end at a camera's usual pace."""
    rig = simulated_rig(1000, stage=StageSettings(driver="none"), seed=32)
    rig = changed(rig, camera=changed(rig.camera, exposure_ms=0.5, gain=20))

    def fill(bench):
        while bench.run.saved_frames < frames:
            assert bench.is_busy
            time.sleep(0.02)
        bench.session.devices.camera.pause_s = 1 / 30
        pass_time(0.5)

    with patch("tracker.bench.bench.rig_devices", tireless_devices):
        with Bench(rig) as bench:
            run = bench.record(folder, Plan(rate_hz=1000))
            fill(bench)
            theirs_s = api_s(lambda: (run.end(), run.wait()))
        with technician(folder) as user:
            user.microscope.connect_to(rig)
            user.await_worm()
            run = user.record(duration_min=5, rate_hz=1000)
            fill(user.bench)
            waited = window_s(user, run.end, user.live.run.findings.isVisible)
    report_wait(f"End to the verdict, after {frames:,} frames", waited, theirs_s)


def copies(source, paths, frames):
    """Each has this many frames, going round the source, and is another animal."""
    with open_recording(source) as recording:
        metadata, count = recording.metadata, len(recording)
        stored = [(recording.row(index), encode(recording.crop(index), True)) for index in range(count)]
    for animal, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        experiment = metadata["experiment"] | {"strain": "AB"[animal % 2], "worm_id": path.stem}
        writer = Writer(path, metadata | {"experiment": experiment}, RealDisk())
        for number in range(frames):
            row, crop = stored[(number + 3 * animal) % count]
            writer.append([NewFrame(row._replace(time_s=number / 2), crop, None)])
        writer.finish(Outcome(Ending.FINISHED, 0, 0))
    return paths


def review(folder, frames):
    simulate(source := folder / "source.h5", simulated_rig(2, seed=33), 150)
    with open_recording(source) as recording:
        postures_of(recording)  # so that nothing below waits for numba to compile
    path, second = copies(source, [folder / f"{frames}{name}.h5" for name in "ab"], frames)
    first_block = f"postures_of(tracker.open_recording({path.name!r}), range({BLOCK_FRAMES}))"
    with technician(folder) as user:
        page = user.review

        def is_open(path):
            return page.transport.isVisible() and page.playback.recording.path == path

        def has_midline():
            return page.picture.midline_px is not None

        waited = window_s(user, lambda: user.window.open_recording(path), lambda: is_open(path))
        midline = window_s(user, lambda: None, has_midline)
        report_wait(f"Opening {frames:,} frames", waited, api_s(lambda: Playback(path).close()))
        pass_time(1)  # for the block that it measures ahead
        theirs_s = script_s(f"from {postures_of.__module__} import postures_of\n{first_block}", folder)
        report_wait("  Its first midline", midline, theirs_s)

        user.window.open_recording(second)
        user.wait(lambda: is_open(second))
        midline = window_s(user, lambda: None, has_midline)
        pass_time(1)
        with open_recording(second) as recording:
            theirs_s = api_s(lambda: postures_of(recording, range(BLOCK_FRAMES)))
        report_wait("  The next recording's first midline", midline, theirs_s)

        for to in ("csv", "wcon"):
            out = path.with_suffix(f".{to}")
            waited = window_s(
                user, partial(page.exporter.export, path, out, to=to), page.exporter.start.isVisible
            )
            out.unlink()
            theirs_s = script_s(f"tracker.export({path.name!r}, {out.name!r}, to={to!r})", folder)
            report_wait(f"  Export to {to}", waited, theirs_s)


def day(folder, count):
    """Recordings of 30 seconds, to keep this short. The API gets its own, so that no cache serves both.

    The window follows a worm meanwhile and leaves a core free for that, while the API may use every core.
    """
    rig = simulated_rig(10, seed=34)
    simulate(source := folder / "source.h5", simulated_rig(2, seed=34), 150)
    features_of(source)  # so that nothing below waits for numba to compile
    ours, theirs = (day_folder(folder / f"{count}{name}", rig) for name in "ab")
    theirs.mkdir(parents=True)
    for path in copies(source, [ours / f"{number}.h5" for number in range(count)], 60):
        os.link(path, theirs / path.name)
    with technician(folder) as user, patch("PySide6.QtGui.QDesktopServices.openUrl"):
        user.live.details.set_folder(folder)
        user.microscope.connect_to(rig)
        user.await_worm()
        user.bench.find_worm()
        waited = window_s(
            user,
            lambda: user.live.details.set_folder(ours.parent),
            lambda: user.live.day.table.topLevelItemCount() == count,
        )
        report_wait(f"A day's list of {count}", waited, api_s(lambda: list_recordings(theirs)))
        waited = window_s(user, user.live.day.report.click, lambda: not user.window.report.is_busy)
        assert "The report is ready" in user.words()
    script = f"from tracker.bench.report.folder import report_on\nreport_on(pathlib.Path({str(theirs)!r}))"
    report_wait("  Make report", waited, script_s(script, folder))


PARTS = [
    (live,), (freeze,), (scrub,), (start,), (record, 640, 480), (record, 2048, 1536),
    (verdict, 600), (verdict, 6000), (review, 600), (review, 6000), (day, 10), (day, 100),
]  # fmt: skip


def main(names):
    """Runs the parts that are named, or all."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setStyle("Fusion")
    apply_theme(app, Theme.LIGHT)
    # A new process imports its parent's main module, which for users is the command and not this.
    sys.modules["__main__"].__spec__ = gui.app.__spec__
    for part, *size in PARTS:
        if part.__name__ in names or not names:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder), *size)


if __name__ == "__main__":
    main(sys.argv[1:])
