"""Crashes, power cuts, failing disks and kills, for both the tests and the durability benchmark."""

import errno
import math
import os
import time
from contextlib import suppress
from typing import NamedTuple
from unittest import mock

import h5py

from drivers.clock import SystemClock, VirtualClock
from drivers.errors import DiskError, InputError
from tests.tracker.recording.samples import EVENT, METADATA, check_frames, frame
from tracker.recording import saver as saver_module
from tracker.recording.disk import RealDisk
from tracker.recording.reader import open_recording
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending

SECTOR_BYTES = 512


class Promise(NamedTuple):
    """What the program had been told at some moment."""

    created: bool = False
    saved: int = 0
    closed: bool = False


class Step(NamedTuple):
    kind: str  # write, sync, sync_folder or end
    promise: Promise  # just before the step
    offset_bytes: int = 0
    data: bytes = b""


class TracingDisk(RealDisk):
    """Notes every step. It writes for real, but leaves the syncing to the model."""

    def __init__(self):
        self.steps = []
        self.saver = None

    def write(self, file, offset_bytes, data):
        self.note("write", offset_bytes, bytes(data))
        super().write(file, offset_bytes, data)

    def sync(self, file):
        self.note("sync")

    def sync_folder(self, folder):
        self.note("sync_folder")

    def note(self, kind, *details):
        promise = Promise(True, self.saver.saved_frames, kind == "end") if self.saver else Promise()
        self.steps.append(Step(kind, promise, *details))


class DiskWithNoFrameSync(TracingDisk):
    def sync(self, file):
        if not self.saver:
            super().sync(file)


class FailingDisk(TracingDisk):
    """Fails at one step, or from it on. A failed write is half done; a failed sync loses its data."""

    def __init__(self, failing_step, persistent, code):
        super().__init__()
        self.failing_step, self.persistent, self.code = failing_step, persistent, code
        self.unsynced = []

    def write(self, file, offset_bytes, data):
        try:
            super().write(file, offset_bytes, data)
        except OSError:
            RealDisk().write(file, offset_bytes, data[: len(data) // 2])
            raise
        self.unsynced.append((offset_bytes, len(data)))

    def sync(self, file):
        unsynced, self.unsynced = self.unsynced, []
        try:
            super().sync(file)
        except OSError:
            for offset_bytes, size_bytes in unsynced:
                RealDisk().write(file, offset_bytes, bytes(size_bytes))
            raise

    def note(self, kind, *details):
        step = len(self.steps)
        super().note(kind, *details)
        if step == self.failing_step or (self.persistent and step > self.failing_step):
            raise OSError(self.code, os.strerror(self.code))


def run(path, disk, frames):
    """Record, syncing after every third frame, as the capture loop would. Returns the frames offered."""
    clock = VirtualClock()
    disk.saver = saver = Saver(path, METADATA, clock, disk)
    offered = refused = 0
    while offered < frames and not refused:
        refused += not saver.add_frame(*frame(offered))
        if offered == 0:
            saver.add_event(EVENT)
        offered += 1
        with mock.patch.object(saver_module, "SYNC_INTERVAL_S", math.inf if offered % 3 else 0):
            clock.sleep(0.5)
    with suppress(DiskError):
        saver.close(Ending.FINISHED, dropped_after=refused)
    return offered


def trace(path, frames, disk=None):
    disk = disk or TracingDisk()
    run(path, disk, frames)
    disk.note("end")
    return disk.steps


def after_crash(steps, count, torn_bytes=0):
    """The file once `count` steps are done, and the first bytes of the next."""
    content = bytearray()
    for step in steps[:count]:
        _put(content, step.offset_bytes, step.data)
    _put(content, steps[count].offset_bytes, steps[count].data[:torn_bytes])
    return content


def after_power_cut(steps, count, rng, stale):
    """Each unsynced write, or each sector of it, is kept, dropped, garbled or left as another file's
    stale block. None if the file's name is lost."""
    kinds = [step.kind for step in steps[:count]]
    if "sync_folder" not in kinds and rng.random() < 0.5:
        return None
    synced = max((index for index, kind in enumerate(kinds) if kind == "sync"), default=0)
    content = after_crash(steps, synced)
    synced_bytes = len(content)
    for step in steps[synced:count]:
        harm = rng.choice([0, 0.1, 0.5, 1])
        fates = rng.choice([["drop"], ["garble"], ["stale"], ["drop", "garble", "stale"]])
        start, end = step.offset_bytes, step.offset_bytes + len(step.data)
        while start < end:
            stop = min(end, (start // SECTOR_BYTES + 1) * SECTOR_BYTES)
            pieces = {
                "keep": step.data[start - step.offset_bytes : stop - step.offset_bytes],
                "drop": b"",
                "garble": rng.randbytes(stop - start),
                "stale": stale[start:stop],
            }
            _put(content, start, pieces[rng.choice(fates) if rng.random() < harm else "keep"])
            start = stop
    if rng.random() < 0.25:
        del content[rng.randint(synced_bytes, len(content)) :]
    return content


def _put(content, offset_bytes, data):
    if data:
        content += bytes(max(offset_bytes - len(content), 0))
        content[offset_bytes : offset_bytes + len(data)] = data


def check_promise(path, promise):
    """Raises AssertionError unless the file keeps the promise. Returns its summary, if it opens."""
    before = path.read_bytes() if path.exists() else None
    try:
        recording = open_recording(path)
    except InputError as error:
        if promise.created:
            raise AssertionError(f"the recording does not open: {error}") from error
        return None
    with recording:
        assert len(recording) >= promise.saved, f"{promise.saved} saved, but {len(recording)} left"
        try:
            check_frames(recording, promise.saved)
            summary = recording.summary()
        except InputError as error:
            raise AssertionError(f"a frame does not read: {error}") from error
    sealed = h5py.is_hdf5(path)
    assert sealed or not promise.closed, "a closed recording is not HDF5"
    assert sealed or summary.ending is Ending.INTERRUPTED
    assert path.read_bytes() == before, "reading changed the file"
    return summary


def check_content(path, content, promise):
    path.unlink(missing_ok=True)
    if content is not None:
        path.write_bytes(content)
    return check_promise(path, promise)


def check_every_crash(folder, frames, tears):
    """Crash before each step, and at `tears` places inside each write. Returns the number of crashes."""
    steps = trace(folder / "whole.h5", frames)
    crashes = [
        (count, torn_bytes)
        for count, step in enumerate(steps)
        for torn_bytes in {len(step.data) * tear // (tears + 1) for tear in range(tears + 1)}
    ]
    for count, torn_bytes in crashes:
        check_content(folder / "crashed.h5", after_crash(steps, count, torn_bytes), steps[count].promise)
    return len(crashes)


def check_power_cuts(folder, frames, cuts, rng, disk=None):
    steps = trace(folder / "whole.h5", frames, disk)
    # The likeliest stale blocks, and the hardest to tell apart: an earlier, longer run of the same kind.
    trace(folder / "earlier.h5", frames + 5)
    stale = (folder / "earlier.h5").read_bytes()
    for cut in range(cuts):
        count = cut % len(steps)
        check_content(folder / "cut.h5", after_power_cut(steps, count, rng, stale), steps[count].promise)


def check_every_failure(folder, frames, persistent, code=errno.EIO):
    """Fail each write and sync in turn. Returns each file's summary, or None where none was made."""
    summaries = []
    for failing_step in range(len(trace(folder / f"whole-{persistent}.h5", frames)) - 1):
        path = folder / f"failed-{persistent}-{failing_step}.h5"
        disk = FailingDisk(failing_step, persistent, code)
        try:
            offered = run(path, disk, frames)
        except DiskError:
            assert not path.exists()
            summaries.append(None)
            continue
        assert isinstance(disk.saver.error, DiskError)
        summary = check_promise(path, Promise(True, disk.saver.saved_frames))
        if summary.ending is not Ending.INTERRUPTED:
            assert summary.frames == disk.saver.saved_frames
            assert summary.frames + summary.dropped == offered
        summaries.append(summary)
    return summaries


def _record_until_killed(path, frames, shown):
    # Writing and syncing without pause puts most kills in the middle of one or the other.
    saver_module.POLL_S = saver_module.SYNC_INTERVAL_S = 0.0005
    saver = Saver(path, METADATA, SystemClock())
    for number in range(frames):
        shown.value = saver.saved_frames
        assert saver.add_frame(*frame(number))
        time.sleep(0.001)
    shown.value = saver.saved_frames
    saver.close(Ending.FINISHED)
    shown.value = saver.saved_frames
    time.sleep(600)


def check_kill(path, context, frames, after_saved, delay_s):
    """Kill a real recorder `delay_s` after it shows `after_saved` frames as saved."""
    shown = context.RawValue("q", -1)
    child = context.Process(target=_record_until_killed, args=(path, frames, shown))
    child.start()
    try:
        while shown.value < after_saved:
            assert child.is_alive()
            time.sleep(0.0005)
        time.sleep(delay_s)
        assert child.is_alive()
    finally:
        child.kill()
        child.join()
    return check_promise(path, Promise(True, shown.value))
