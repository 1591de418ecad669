import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QAction, QDesktopServices

import tracker
from drivers.errors import InputError
from tests.gui.driving import assert_no_markup
from tracker.bench.report.folder import report_on
from tracker.recording.rejection import reject


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    for seed, strain in enumerate(("N2", "<b>")):
        tracker.record(
            sim=True, fast=True, fps=2, duration=5, seed=seed, strain=strain, out=folder / f"{seed}.h5"
        )
    return folder


@pytest.fixture
def day(recordings, tmp_path):
    return Path(shutil.copytree(recordings, tmp_path / "worms" / "2027-01-02"))


@pytest.fixture
def opened(monkeypatch):
    paths = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not paths.append(Path(url.toLocalFile())))
    return paths


def rows_in(page):
    return json.loads(page.with_name("summary.json").read_text())["rows"]


def test_a_folder_becomes_a_report_after_a_cancelled_try(user, day, opened):
    (day / "broken.h5").write_bytes(b"junk")
    next(action for action in user.window.findChildren(QAction) if "report" in action.text()).trigger()
    user.choose(day)
    user.press("Cancel report")
    user.see("Cancelled")
    user.window.report.job.process.join()
    assert not opened
    assert not list(day.glob("reports/*/"))

    user.press("Choose a folder of recordings…")
    user.choose(day)
    user.wait(lambda: not user.window.report.is_busy)
    user.window.report.job.process.join()
    assert "The report is ready" in user.words()
    assert opened == list(day.glob("reports/*/report.html"))
    assert rows_in(opened[0]) == 2
    assert user.buttons("Open report")
    assert user.buttons("Choose another folder…")
    assert user.window.report.left_out.toPlainText().startswith("broken.h5: This file is not a wormtrack")
    assert_no_markup(user.window)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for a browser is a shell command")
def test_the_work_outlasts_the_window_and_tells_how_it_ended(user, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", f"""sh -c 'cp "/${{0#*///}}" {tmp_path}/shown.txt' %s""")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    user.live.day.report_asked.emit(tmp_path / "gone")
    process = user.window.report.job.process
    os.kill(process.pid, signal.SIGSTOP)  # so that it is still at work
    try:
        user.window.close()
        user.press("Close")
    finally:
        os.kill(process.pid, signal.SIGCONT)
    assert not user.window.isVisible()
    process.join()
    assert "There is no folder" in (tmp_path / "shown.txt").read_text("utf-8")


def test_a_process_that_dies_is_reported(user, day):
    user.window.make_report(day)
    user.window.report.job.process.kill()
    user.see("ended early")


def test_only_real_finished_and_kept_recordings_count_and_no_report_is_overwritten(day):
    earlier = report_on(day.parent)
    written = earlier.stat().st_mtime_ns
    simulated = Path(shutil.copytree(day, f"{day}-simulated"))
    reject(Path(shutil.copy(day / "0.h5", day / "bad.h5")), "Dead")
    unfinished, reasons = Path(shutil.copy(day / "0.h5", day / "now.h5")), {}
    tracker.export(day / "1.h5", day / "1.wcon", to="wcon")
    page = report_on(day.parent, unfinished, on_left_out=reasons.update)
    assert rows_in(page) == 2
    assert reasons == {
        unfinished: "It is still being recorded.",
        simulated: "Its worms are simulated.",
        day / "bad.h5": "It was rejected (Dead).",
        day / "1.wcon": "It is an export of 1.h5.",
    }
    assert "Dead" in page.with_name("files_left_out.csv").read_text()
    assert "Left out bad.h5: It was rejected (Dead)." in page.read_text("utf-8")
    assert page != earlier
    assert earlier.stat().st_mtime_ns == written


def test_a_report_on_practice_says_so(day, monkeypatch):
    told = {}
    monkeypatch.setattr("tracker.bench.report.folder.phenotype", lambda *_, **options: told.update(options))
    report_on(day.rename(f"{day}-simulated"))
    assert told["notes"] == ["These worms are simulated, so this report says nothing about real ones."]


def test_one_recording_is_too_few(day):
    with pytest.raises(InputError, match="at least two recordings"):
        report_on(day, day / "1.h5")
