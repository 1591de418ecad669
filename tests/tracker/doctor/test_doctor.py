"""The doctor. Cameras are looked for only on the emulator's transport layer and the simulator's producer."""

import ast
import re
from unittest.mock import patch

import pytest

from drivers.cameras.pylon import PylonCamera
from drivers.cameras.settings import CameraSettings
from drivers.clock import VirtualClock
from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.stages.settings import StageSettings
from hardware_sim.microscope import SimulatedMicroscope
from hardware_sim.serve import served_on_socket
from hardware_sim.settings import SimSettings
from tests.drivers.cameras.helpers import VIKY, needs_viky
from tests.hardware import RANGE, Wired, served
from tracker.doctor import camera, checkup, computer, stage
from tracker.doctor.advice import usual_causes
from tracker.doctor.result import Outcome
from tracker.recording.disk import RealDisk
from tracker.settings.rig import Rig

pytestmark = pytest.mark.usefixtures("zaber_library")
EMULATED = CameraSettings(driver="pylon", transport="BaslerCamEmu", roi_px=(0, 0, 64, 48))


@pytest.fixture(autouse=True)
def brief_and_local(monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")
    monkeypatch.setattr(checkup, "installed_sources", lambda: [EMULATED])
    monkeypatch.setattr(computer, "MOST_BLOCKS", 1)
    monkeypatch.setattr(camera, "TIMED_S", 0.2)
    monkeypatch.setattr(stage, "TIMED_REPLIES", 1)


def results(*arguments):
    return {result.subject: result for result in checkup.checkup(*arguments)}


def test_without_a_rig_it_describes_the_computer_and_leaves_no_file(tmp_path):
    found = results(None, tmp_path)
    assert {"wormtrack", "Libraries", "zaber", "micromanager", "Port", "Camera", "Disk"} == found.keys()
    assert "0815-0000" in found["Camera"].text
    assert re.search(r"\d MB/s", found["Disk"].text)
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(computer.EXTRAS, "zaber", "not-installed-anywhere")
    assert 'pip install ".[zaber]"' in "".join(map(str, computer.versions()))


def test_a_missing_folder_fails_and_a_full_disk_is_noted(tmp_path):
    class Full(RealDisk):
        def free_bytes(self, folder):
            return 10**6

    assert computer.disk_speed(tmp_path / "none", RealDisk()).outcome is Outcome.FAILED
    assert "nearly full" in str(computer.disk_speed(tmp_path, Full()))


def test_a_folder_that_refuses_new_files_fails_at_the_first_try(tmp_path):
    refusal = PermissionError(13, "Access is denied")
    with patch.object(computer, "FileIO", side_effect=refusal) as create, patch("os.mkdir") as make_folder:
        result = computer.disk_speed(tmp_path, RealDisk())
    assert (result.outcome, create.call_count, make_folder.call_count) == (Outcome.FAILED, 1, 0)


@pytest.mark.parametrize(
    "settings",
    [EMULATED, pytest.param(CameraSettings(driver="gentl", cti=VIKY, serial_number="0"), marks=needs_viky)],
)
def test_a_rigs_camera_is_timed_even_though_its_stage_fails(tmp_path, settings):
    absent = StageSettings(driver="grbl", port=str(tmp_path / "no-port"), **RANGE)
    found = results(Rig(camera=settings, stage=absent), tmp_path)
    assert "of 30 asked for" in found["Frame rate"].text
    assert (found["Rig camera"].outcome, found["Rig stage"].outcome) == (Outcome.OK, Outcome.FAILED)
    assert "wormtrack calibrate" in found["Calibration"].text


@pytest.mark.parametrize(
    ("faults", "exposure_ms", "text", "advice"),
    [
        ([], 5, "30.0 frames/s", ""),
        ([], 100, "10.0 frames/s", "Shorten the exposure"),
        (["incomplete-frames@0"], 5, "2 lost", "usbfs_memory_mb"),
    ],
)
def test_slow_and_lost_frames_are_explained(faults, exposure_ms, text, advice):
    settings = CameraSettings(driver="sim", exposure_ms=exposure_ms)
    seen = SimulatedMicroscope(VirtualClock(), SimSettings(faults=faults), settings).camera
    rate = list(camera.examine_camera(seen, "pylon", 30))[1]
    assert (text in rate.text, advice in str(rate), bool(rate.advice)) == (True, True, bool(advice))


def test_an_absent_camera_gets_the_usual_causes(tmp_path, monkeypatch):
    def find_none(camera, cleanup):
        camera._pick([], "")

    monkeypatch.setattr(PylonCamera, "_connect", find_none)
    found = results(Rig(camera=EMULATED), tmp_path)
    assert found["Rig camera"].outcome is Outcome.FAILED
    assert "udev" in str(found["Rig camera"])


def test_a_port_in_use_is_recognised_whatever_language_windows_speaks():
    symptom = "could not open port 'COM4': PermissionError(13, 'Zugriff verweigert', None, 5)"
    assert usual_causes("grbl", symptom) == ("Another program holds the port. Close it.",)


@pytest.mark.parametrize(("idle_delay", "is_noted"), [(25, True), (255, False)])
def test_a_board_that_releases_its_motors_is_noted(idle_delay, is_noted):
    wired = Wired("grbl")
    wired.controller.settings[1] = idle_delay
    report = "".join(map(str, stage.examine_stage(wired.stage(), wired.settings, wired.clock)))
    assert ("$1=255" in report) == is_noted


def test_the_reply_time_is_the_lines():
    wired = Wired("smc1n", baud=2400)
    reply = list(stage.examine_stage(wired.stage(), wired.settings, wired.clock))[1]
    assert (reply.text[:8], reply.outcome) == (f"{2 * 18 * 10 / 2.4:.1f} ms", Outcome.NOTE)


def test_a_report_that_an_smc1n_words_differently_is_named():
    wired = Wired("smc1n")
    wired.spoil_once(b"*00000000", b"*0")
    result = stage.examine_x_reports(wired, wired.settings, wired.clock)
    assert (result.outcome, "1W3" in result.text, "2W3" in result.text) == (Outcome.FAILED, True, False)


@pytest.mark.parametrize(
    ("kind", "reply"), [("smc1n", "*92-016678"), ("grbl", "$100=250"), ("zaber", " 7.30")]
)
def test_a_stage_is_checked_without_moving_and_the_exchange_is_saved(tmp_path, kind, reply):
    with served(kind, served_on_socket, origin_file=tmp_path / "origin") as (wired, settings):
        found = results(Rig(stage=settings), tmp_path, tmp_path / "exchange.txt")
    assert Outcome.FAILED not in {result.outcome for result in found.values()}
    assert "wormtrack home" in found["Origin"].text
    assert wired.true_um(60) == Vector()
    text = (tmp_path / "exchange.txt").read_text()
    received = b"".join(map(ast.literal_eval, re.findall(r"\d < (.*)", text))).decode()
    assert reply in received + text
    with pytest.raises(InputError, match="never overwritten"):
        results(Rig(stage=settings), tmp_path, tmp_path / "exchange.txt")


def test_a_silent_stage_leaves_its_exchange_and_gets_advice(tmp_path):
    with served("smc1n", served_on_socket, "missing-replies@0+999", reply_timeout_s=0.05) as (_, settings):
        found = results(Rig(stage=settings), tmp_path, tmp_path / "exchange.txt")
    assert "null-modem" in str(found["Rig stage"])
    assert "> b'1R\\r'" in (tmp_path / "exchange.txt").read_text()


def test_an_exchange_needs_a_serial_stage(tmp_path):
    with pytest.raises(InputError, match="smc1n, zaber or grbl"):
        results(None, tmp_path, tmp_path / "exchange.txt")
