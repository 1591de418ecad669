import json
import os
import signal
import time
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
import typer

import tracker
from drivers.clock import SystemClock
from drivers.stages.settings import StageSettings
from hardware_sim.controller.smc1n import XController
from hardware_sim.faults import Faults
from hardware_sim.serve import served_on_socket
from hardware_sim.settings import SimSettings
from tests.commands import start, wormtrack
from tests.simulation import simulated_rig
from tracker.bench.rig_writer import write_rig
from tracker.capture.signals import stop_signals
from tracker.cli import main
from tracker.recording.rejection import reject

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
STAGE = """
[stage]
driver = "smc1n"
port = "{}"
baud = 115200
reply_timeout_s = 5
um_per_step = 0.2
x_range_um = [-20000, 20000]
y_range_um = [-20000, 20000]
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command in this process, which is quicker."""
    monkeypatch.chdir(tmp_path)
    handlers = {number: signal.getsignal(number) for number in stop_signals()}

    def run(line, *more, status=0):
        monkeypatch.setattr("sys.argv", ["wormtrack", *line.split(), *more])
        with pytest.raises(SystemExit) as ended:
            main.main()
        output, errors = capsys.readouterr()
        assert ended.value.code == status, output + errors
        return output + errors if status else output

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture
def calibrated(tmp_path):
    """A simulated rig, which a new process need not calibrate again."""
    write_rig(tmp_path / "rig.toml", simulated_rig(2))
    return tmp_path / "rig.toml"


@pytest.fixture
def controller(tmp_path):
    settings = StageSettings(driver="sim", baud=115_200)
    controller = XController(settings, SimSettings(backlash_um=0), Faults(SystemClock()))
    with served_on_socket(controller) as url:
        (tmp_path / "rig.toml").write_text(STAGE.format(url))
        yield controller


@pytest.fixture
def images(tmp_path):
    (tmp_path / "images").mkdir()
    for index in range(12):
        image = np.full((120, 160), 200, np.uint8)
        along = np.arange(60)
        body = np.column_stack([30 + 3 * index + along, 60 + 9 * np.sin(along / 7)])
        cv2.polylines(image, [body.astype(np.int32)], False, 80 if index != 5 else 200, 4)
        cv2.imwrite(str(tmp_path / "images" / f"{index}.png"), image)


def wait_until(condition):
    deadline_s = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.05)


def saved_frames(path):
    try:
        with tracker.open_recording(path) as recording:
            return len(recording)
    except tracker.InputError:
        return 0


def test_record_info_and_export(run, images, tmp_path):
    output = run("record --video images --fps 4 --um-per-px 10 --out å.h5 --worm 7 --strain", "[b]+/+\x1b[2J")
    assert "Frames               12 over 2.8 s" in output
    assert "No worm              1" in output
    info = json.loads(run("info å.h5 --json"))
    assert [info[key] for key in ("frames", "found", "dropped", "complete")] == [12, 11, 0, True]
    assert info["metadata"]["experiment"]["strain"] == "[b]+/+\x1b[2J"
    assert "[b]+/+ [2J" in run("info å.h5")
    reject("å.h5", "Dried out")
    assert "Rejected             Dried out" in run("info å.h5")
    corrected = run("correct å.h5 --strain N2 --worm 8")
    for line in ("Strain               N2", "Worm id              8", "Corrected            strain, worm id"):
        assert line in corrected
    run("export å.h5 --to CSV --out a.csv")
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    assert table["x_um"][11] - table["x_um"][0] == pytest.approx(330, abs=3)
    assert "exists" in run("export å.h5 --to csv --out a.csv", status=2)


@pytest.mark.parametrize(
    ("options", "times_s"), [("--rate 1", [0, 1, 2]), ("--duration 1", [0, 0.25, 0.5, 0.75])]
)
def test_footage_can_be_thinned_or_cut(run, images, options, times_s):
    run(f"record --video images --fps 4 --out a.h5 {options}")
    with tracker.open_recording("a.h5") as recording:
        assert recording.column("time_s").tolist() == times_s


def test_footage_that_breaks_keeps_its_good_frames(run, images, tmp_path):
    (tmp_path / "images" / "8.png").write_bytes(b"\x89PNG broken")
    output = run("record --video images --fps 4 --out a.h5", status=2)
    assert "8.png" in output
    assert "are in a.h5" in output
    assert [json.loads(run("info a.h5 --json"))[key] for key in ("frames", "complete")] == [8, False]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("record", "exactly one of"),
        ("record --sim --video images", "exactly one of"),
        ("record --sim --rate 0", "--rate cannot be 0"),
        ("record --sim --duration nan", "--duration cannot be nan"),
        ("record --sim --duration 1e12", "--duration cannot be"),
        ("record --sim --seed -1", "--seed cannot be -1"),
        ("record --sim --fps 0", "--fps cannot be 0"),
        ("record --sim --fault gremlins", "--fault cannot be 'gremlins': There is no fault"),
        ("record --sim --ventral-side up", "--ventral-side cannot be 'up'"),
        ("record --sim --um-per-px 3", "only for --video"),
        ("record --video images", "--fps"),
        ("record --video images --fps 4 --rate 9", "Cannot save 9 frames/s"),
        ("record --video images --fps 4 --seed 1", "only for the simulator"),
        ("record --video images --fps 4 --um-per-px -1", "--um-per-px cannot be -1"),
        ("record --video images --fps 4 --out nowhere/a.h5", "nowhere"),
        ("record --video images --fps 4 --out images/1.png", "never overwritten"),
        ("record --video images --fps 4 --out " + "x" * 300, "xxx"),
        ("record --rig missing.toml", "no rig file"),
        ("move --rig rig.toml", "--to"),
        ("info images/1.png", "not a wormtrack recording"),
    ],
)
def test_a_wrong_call_names_its_cause_and_leaves_nothing(run, images, tmp_path, line, message):
    assert message in run(line, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["images"]


def test_a_device_fault_is_named_and_exits_1(run):
    output = run("record --sim --fast --fps 10 --duration 6 --fault camera-frozen@2+2", status=1)
    assert "camera lost" in output
    assert "Dropped              3" in output


@pytest.mark.parametrize(
    ("fault", "ending", "words"),
    [
        ("ctrl-c", "stopped", "stopped early"),
        ("program-error", "error", "cut short by an error"),
        ("full-disk", "disk full", "cut short by a full disk"),
    ],
)
def test_faults_of_the_computer_end_in_a_summary(run, fault, ending, words):
    output = run(f"record --sim --fast --fps 2 --fault {fault} --out a.h5", status=1)
    assert f"a.h5: {words}" in output
    assert "Dropped" in output
    with tracker.open_recording("a.h5") as recording:
        assert recording.ending == ending


def test_a_killed_process_leaves_a_recording_to_read_and_repair(run, calibrated, tmp_path):
    options = "--fast", "--fault", "process-killed", "--out", tmp_path / "a.h5"
    wormtrack("record", "--rig", calibrated, *options, status=137)
    assert "interrupted" in run("info a.h5")
    assert "frames" in run("repair a.h5 --out b.h5")


def test_windows_expands_no_text_of_a_recording(run, images, monkeypatch):
    monkeypatch.setattr("typer.core.os", Mock(wraps=os, environ=os.environ))
    typer.core.os.name = "nt"
    run("record --video images/0.png --out a.h5 --strain * --notes ~")
    details = json.loads(run("info *.h5 --json"))["metadata"]["experiment"]
    assert (details["strain"], details["notes"]) == ("*", "~")


def test_a_refused_recording_leaves_the_origin_alone(tmp_path, controller):
    calibration = "[calibration]\num_per_px = 3\nrotation_deg = 0\nmirrored = false\n"
    rig = tmp_path / "rig.toml"
    rig.write_text(f"{rig.read_text()}[camera]\ndriver = 'sim'\n{calibration}")
    tracker.home(rig, here=True)
    tracker.move(rig, 300, 0)
    with pytest.raises(tracker.InputError, match="nowhere"):
        tracker.record(rig=rig, home_here=True, out=tmp_path / "nowhere" / "a.h5")
    assert tracker.move(rig, 0, 0, relative=True) == (300, 0)


def test_one_image_at_any_rate_and_worm_zero(images, tmp_path):
    summary = tracker.record(video=tmp_path / "images" / "0.png", rate=2, worm=0, out=tmp_path / "a.h5")
    with tracker.open_recording(summary.path) as recording:
        assert (len(recording), recording.metadata["experiment"]["worm_id"]) == (1, "0")
        tracker.export_csv(recording, str(tmp_path / "a.csv"))


def test_home_then_move(run, controller):
    assert "wormtrack home" in run("move --rig rig.toml --to 10 10", status=2)
    assert run("move --rig rig.toml --by 100 0") == "100.0 0.0\n"
    run("home --rig rig.toml --here")
    assert run("move --rig rig.toml --to -250.4 80") == "-250.4 80.0\n"
    assert "outside the rig's range" in run("move --rig rig.toml --to 20001 0", status=2)
    assert tuple(controller.table_um_at(SystemClock().now())) == pytest.approx((-150.4, 80))


def test_real_devices_need_a_calibration_and_real_time(run, controller, tmp_path):
    with (tmp_path / "rig.toml").open("a") as rig:
        rig.write('[camera]\ndriver = "sim"\n')
    assert "wormtrack calibrate" in run("record --rig rig.toml", status=2)
    assert "simulator only" in run("record --rig rig.toml --fast", status=2)


def test_calibrate_writes_the_rig_file(run, tmp_path):
    rig = tmp_path / "rig.toml"
    rig.write_text(
        "camera = {driver = 'sim', frame_rate_hz = 10} # mine\n"
        "stage.driver = 'sim'\n[simulator]\nrotation_deg = 120\n"
    )
    assert "Rotation      120.0" in run("calibrate --rig rig.toml")
    assert tracker.load_rig(rig).calibration.um_per_px == pytest.approx(3.2, rel=0.002)
    assert "# mine" in rig.read_text()
    assert "100.0%" in run("record --rig rig.toml --fast --duration 1")


@posix_only
def test_a_signal_loses_nothing(tmp_path, calibrated):
    path = tmp_path / "a.h5"
    with start("record", "--rig", calibrated, "--fast", "--duration", 9000, "--out", path) as recorder:
        try:
            wait_until(lambda: saved_frames(path) >= 3)
            seen = saved_frames(path)
        finally:
            recorder.terminate()
        output, errors = recorder.communicate(timeout=120)
    with tracker.open_recording(path) as recording:
        assert (recording.ending, len(recording) >= seen) == ("stopped", True)
    assert (recorder.returncode, errors) == (1, "")
    assert "stopped early" in output


@posix_only
@pytest.mark.parametrize(
    ("name", "reaches_target"), [("SIGHUP", False), ("SIGTERM", False), ("SIGKILL", True)]
)
def test_a_signal_during_a_manual_move(tmp_path, controller, name, reaches_target):
    clock = SystemClock()
    tracker.home(tmp_path / "rig.toml", here=True)
    with start("move", "--rig", tmp_path / "rig.toml", "--to", 20_000, 0) as mover:
        wait_until(lambda: controller.table_um_at(clock.now()).x > 0)
        mover.send_signal(getattr(signal, name))
        mover.communicate(timeout=120)
    assert mover.returncode == (-signal.SIGKILL if reaches_target else 1)
    assert (round(controller.table_um_at(clock.now() + 3600).x) == 20_000) == reaches_target


def test_the_simulated_controller_refuses_a_fault_that_it_cannot_have(run):
    assert "cable-pulled" in run("simulate --fault camera-frozen", status=2)


@posix_only
def test_the_simulated_controller_is_served_to_other_programs(tmp_path):
    with start("simulate", "--pty") as server:
        try:
            (tmp_path / "rig.toml").write_text(STAGE.format(server.stdout.readline().strip()))
            assert tracker.move(tmp_path / "rig.toml", 30, -20, relative=True) == (30, -20)
        finally:
            server.terminate()
