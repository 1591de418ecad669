import errno
import multiprocessing
import os
import random
import sys
from unittest import mock

import pytest

from drivers.clock import VirtualClock
from tests.tracker.recording import crashes
from tests.tracker.recording.samples import EVENT, METADATA
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending


def test_a_crash_at_any_write_loses_no_saved_frame(tmp_path):
    assert crashes.check_every_crash(tmp_path, frames=8, tears=3) > 50


def test_a_power_cut_loses_no_saved_frame(tmp_path):
    crashes.check_power_cuts(tmp_path, frames=8, cuts=250, rng=random.Random(1))


class DiskWithNoSync(crashes.TracingDisk):
    def sync(self, file):
        pass


class DiskWithNoSyncBeforeSignature(crashes.TracingDisk):
    def sync(self, file):
        if self.steps[-1].offset_bytes != 8:
            super().sync(file)


class DiskWithNoFolderSync(crashes.TracingDisk):
    def sync_folder(self, folder):
        pass


@pytest.mark.parametrize(
    "disk", [DiskWithNoSync, crashes.DiskWithNoFrameSync, DiskWithNoSyncBeforeSignature, DiskWithNoFolderSync]
)
def test_the_power_cut_check_fails_when_a_sync_is_removed(tmp_path, disk):
    with pytest.raises(AssertionError, match=r"does not open|does not read|saved, but"):
        crashes.check_power_cuts(tmp_path, frames=3, cuts=2000, rng=random.Random(1), disk=disk())


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS syncs through fcntl")
def test_the_real_disk_syncs_the_header_and_the_folder(tmp_path):
    with mock.patch("os.fsync", wraps=os.fsync) as fsync:
        saver = Saver(tmp_path / "worm.h5", METADATA, VirtualClock())
        syncs = fsync.call_count
    saver.close(Ending.STOPPED)
    assert syncs == (1 if sys.platform == "win32" else 2)


def test_no_byte_of_the_log_is_written_twice(tmp_path):
    writes = [step for step in crashes.trace(tmp_path / "worm.h5", frames=8) if step.kind == "write"]
    *appends, head, signature = writes
    ends = [step.offset_bytes + len(step.data) for step in appends]
    assert [step.offset_bytes for step in appends] == [0, *ends[:-1]]
    assert (head.offset_bytes, len(head.data)) == (8, 4088)
    assert (signature.offset_bytes, signature.data) == (0, b"\x89HDF\r\n\x1a\n")


@pytest.mark.parametrize(("code", "ending"), [(errno.EIO, Ending.ERROR), (errno.ENOSPC, Ending.DISK_FULL)])
def test_after_one_failed_write_or_sync_the_file_is_closed_and_says_why(tmp_path, code, ending):
    summaries = crashes.check_every_failure(tmp_path, frames=7, persistent=False, code=code)
    creating, recording, closing = summaries[:3], summaries[3:-6], summaries[-6:]
    assert creating == [None] * 3
    assert {summary.ending for summary in recording} == {ending}
    assert {(s.faults[0], s.faults[1].kind, len(s.faults)) for s in recording} == {
        (EVENT, "saving failed", 2)
    }
    assert {(summary.ending, summary.frames) for summary in closing} == {(Ending.INTERRUPTED, 7)}


def test_a_disk_that_keeps_failing_leaves_an_interrupted_recording(tmp_path):
    summaries = crashes.check_every_failure(tmp_path, frames=7, persistent=True)
    assert {summary.ending for summary in summaries[3:]} == {Ending.INTERRUPTED}


@pytest.mark.parametrize(("after_saved", "delay_s"), [(0, 0.001), (9, 0.002), (25, 0.004)])
def test_a_killed_process_loses_no_saved_frame(tmp_path, after_saved, delay_s):
    context = multiprocessing.get_context("spawn")
    summary = crashes.check_kill(tmp_path / "worm.h5", context, 100_000, after_saved, delay_s)
    assert summary.ending is Ending.INTERRUPTED
    assert summary.frames >= after_saved
