import os
import subprocess
import sys

from typer.testing import CliRunner

from gui.app import command
from tests.tracker.bench.recordings import write_recording

# The real command, with its folders moved. Once the recording is on show, a slot fails and the window closes.
SCRIPT = """
import pathlib, sys, platformdirs
from PySide6.QtCore import QTimer
from gui.app import main
from gui.review.page import ReviewPage

for folder in ("user_config_path", "user_documents_path", "user_log_path"):
    setattr(platformdirs, folder, lambda *names, **options: pathlib.Path.cwd())

def show_frame(page, frame):
    print(len(page.playback.recording))
    QTimer.singleShot(0, page.window().close)
    raise RuntimeError("cannot draw")

ReviewPage._show_frame = show_frame
main()
"""


def test_it_opens_a_recording_logs_a_fault_and_ends_when_closed(tmp_path):
    arguments = [sys.executable, "-c", SCRIPT, write_recording(tmp_path / "a.h5").name]
    offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(arguments, cwd=tmp_path, env=offscreen, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.strip()) == (0, "100")
    assert "Traceback" not in done.stderr
    assert "cannot draw" in (tmp_path / "window.log").read_text()


def test_it_takes_one_source():
    result = CliRunner().invoke(command, ["--sim", "a.h5"])
    assert result.exit_code == 2
    assert "only one of" in result.output
