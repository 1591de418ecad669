"""What is installed and connected, and whether the disk keeps up."""

import os
import platform
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from importlib import metadata
from io import FileIO
from pathlib import Path

from drivers.cameras.settings import CameraSettings
from drivers.extras import install_advice
from tracker.bench.survey import find_cameras, list_ports
from tracker.doctor.advice import NO_CAMERA, usual_causes
from tracker.doctor.result import Outcome, Result
from tracker.recording.disk import Disk, disk_error

LIBRARIES = ("numpy", "opencv-python-headless", "h5py", "pyserial", "pypylon", "harvesters")
EXTRAS = {"zaber": "zaber-motion", "micromanager": "pymmcore-plus"}
BLOCK_BYTES, MOST_BLOCKS, DISK_TEST_S = 2**21, 16, 2
SLOWEST_SYNC_S = 0.5  # frames count as saved only once synced, at most a second after they were taken
LEAST_FREE_BYTES = 10**9


def versions() -> Iterator[Result]:
    yield Result(
        "wormtrack", f"{_version('wormtrack')}, Python {platform.python_version()}, {platform.platform()}"
    )
    yield Result("Libraries", ", ".join(f"{name} {_version(name) or 'missing'}" for name in LIBRARIES))
    for extra, library in EXTRAS.items():
        version = _version(library)
        yield Result(
            extra, f"{library} {version}" if version else f"Not installed. To use it: {install_advice(extra)}"
        )


def ports() -> Iterator[Result]:
    listed = list_ports()
    for port in listed:
        yield Result("Port", f"{port.name}: {port.description}")
    if not listed:
        yield Result(
            "Port", "No serial port was found.", Outcome.NOTE, ("A USB adapter may need its maker's driver.",)
        )


def cameras(sources: Iterable[CameraSettings]) -> Iterator[Result]:
    for source in sources:
        through = source.cti or source.transport or source.driver
        listed, problems = find_cameras([source])
        for model, settings in listed:
            yield Result("Camera", f'{model}, serial number "{settings.serial_number}", through {through}')
        if not listed:
            text = problems[0] if problems else f"{NO_CAMERA} through {through}."
            yield Result("Camera", text, Outcome.NOTE, usual_causes(source.driver, text))


def disk_speed(folder: Path, disk: Disk) -> Result:
    """Writes as a recording does, in blocks that are each synced, to a file that is then removed."""
    block, durations_s = os.urandom(BLOCK_BYTES), list[float]()
    # Not tempfile's: on Windows it retries for hours in a folder that refuses new files.
    scratch = folder / f"wormtrack-disk-test-{uuid.uuid4().hex}"
    try:
        free_bytes = disk.free_bytes(folder)
        with ExitStack() as cleanup, FileIO(scratch, "x") as file:
            cleanup.callback(scratch.unlink)
            while len(durations_s) < MOST_BLOCKS and sum(durations_s) < DISK_TEST_S:
                start_s = time.perf_counter()
                disk.write(file, len(durations_s) * BLOCK_BYTES, block)
                disk.sync(file)
                durations_s.append(time.perf_counter() - start_s)
    except OSError as error:
        return Result("Disk", str(disk_error(folder, error)), Outcome.FAILED)
    advice = []
    if max(durations_s) > SLOWEST_SYNC_S:
        advice.append(
            "The disk stalls, so frames may be dropped. Record to a local disk, not a network drive."
        )
    if free_bytes < LEAST_FREE_BYTES:
        advice.append("The disk is nearly full. Free some space, or record to another.")
    text = (
        f"{folder}: {len(durations_s) * BLOCK_BYTES / sum(durations_s) / 1e6:.0f} MB/s, "
        f"slowest sync {1000 * max(durations_s):.0f} ms, {free_bytes / 1e9:.1f} GB free"
    )
    return Result("Disk", text, Outcome.NOTE if advice else Outcome.OK, tuple(advice))


def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None
