import errno
import random

import h5py
import pytest

from drivers.errors import DiskError, InputError
from tests.tracker.recording import crashes
from tests.tracker.recording.samples import EVENT, METADATA, check_frames
from tracker.recording import repair as repair_module
from tracker.recording.reader import open_recording
from tracker.recording.repair import repair
from tracker.recording.schema import Ending


@pytest.fixture
def out(tmp_path):
    return tmp_path / "repaired.h5"


def test_an_interrupted_recording_becomes_plain_hdf5(unfinished, out):
    before = unfinished.read_bytes()
    repair(unfinished, out)
    assert unfinished.read_bytes() == before
    with h5py.File(out) as file:
        assert file.attrs["ending"] == b"interrupted"
    with open_recording(out) as recording:
        assert (len(recording), recording.complete) == (6, False)
        assert (recording.metadata, recording.events) == (METADATA, (EVENT,))
        check_frames(recording)


def test_a_truncated_file_keeps_its_whole_frames(finished, out):
    with h5py.File(finished) as file:
        kept_bytes = 4096 + file["crops/offset_bytes"][4] + 10
    finished.write_bytes(finished.read_bytes()[:kept_bytes])
    repair(finished, out)
    with open_recording(out) as recording:
        assert (len(recording), recording.ending) == (4, Ending.INTERRUPTED)
        check_frames(recording)


def test_a_file_that_lost_only_its_tables_is_whole_again(finished, out):
    finished.write_bytes(finished.read_bytes()[:-1000])
    repair(finished, out)
    with open_recording(out) as recording:
        assert (len(recording), recording.ending) == (6, Ending.FINISHED)
        check_frames(recording)


def test_nothing_is_overwritten(unfinished, finished):
    before = unfinished.read_bytes(), finished.read_bytes()
    for out in unfinished, finished:
        with pytest.raises(InputError, match="already exists"):
            repair(unfinished, out)
    assert (unfinished.read_bytes(), finished.read_bytes()) == before


def test_a_foreign_file_is_refused_and_nothing_is_made(tmp_path, out):
    (tmp_path / "text.h5").write_text("worm\n" * 5000)
    with pytest.raises(InputError, match="not a wormtrack recording"):
        repair(tmp_path / "text.h5", out)
    assert not out.exists()


def test_an_interrupted_repair_gives_all_the_frames_or_no_recording(unfinished, out, monkeypatch):
    monkeypatch.setattr(repair_module, "COPY_BYTES", 3000)
    disk, rng = crashes.TracingDisk(), random.Random(1)
    repair(unfinished, out, disk)
    disk.note("end")
    frames = set()
    for count in range(len(disk.steps)):
        cuts = [crashes.after_power_cut(disk.steps, count, rng, b"") for _ in range(4)]
        for content in crashes.after_crash(disk.steps, count), *cuts:
            summary = crashes.check_content(out, content, crashes.Promise())
            frames.add(summary and summary.frames)
    assert frames == {None, 6}


def test_a_failed_repair_leaves_nothing(unfinished, out):
    whole = crashes.TracingDisk()
    repair(unfinished, out, whole)
    out.unlink()
    for failing_step in range(len(whole.steps)):
        with pytest.raises(DiskError, match="disk is full"):
            repair(unfinished, out, crashes.FailingDisk(failing_step, False, errno.ENOSPC))
        assert not out.exists()
