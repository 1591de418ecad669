"""Writes a new rig.toml, with comments for whoever edits it later."""

from datetime import datetime
from pathlib import Path

import tomlkit

from tracker.recording.disk import RealDisk, disk_error
from tracker.recording.files import new_file, replace_text
from tracker.settings.rig import Rig

HEADING = "This file describes one microscope to wormtrack. Edit it in any text editor."
COMMENTS = {
    "serial_number": "tells this camera from others",
    "transport": "the only pylon transport layer to look on",
    "cti": "the camera maker's GenTL producer",
    "exposure_ms": "short enough that a crawling worm is sharp",
    "gain": "in the camera's own unit, usually dB",
    "frame_rate_hz": "for steering; the recording rate is set for each recording",
    "port": "a serial port, or any pyserial URL",
    "baud": "as set on the controller",
    "um_per_step": "travel for one motor step; every distance depends on it",
    "x_range_um": "from the origin; the stage is never sent beyond",
    "y_range_um": "from the origin; the stage is never sent beyond",
    "um_per_px": "calibrate again after changing the zoom or turning the camera",
    "rotation_deg": "from the stage's x axis to the picture's",
    "backlash_um": "slack in x and y when the stage reverses",
    "camera_delay_ms": "from the end of an exposure to its arrival",
    "residual_px": "how far the test moves disagreed",
}


def rig_text(rig: Rig) -> str:
    """Holds only the keys that were set, since a default gives way to what a camera can do."""
    document = tomlkit.document().add(tomlkit.comment(HEADING))
    for name, values in rig.model_dump(mode="json", exclude_unset=True, exclude_none=True).items():
        table = tomlkit.item(values)
        for key in values.keys() & COMMENTS.keys():
            table.value.item(key).comment(COMMENTS[key])
        document.add(name, table)
    return tomlkit.dumps(document)


def write_rig(path: Path, rig: Rig, *, replace: bool = False) -> None:
    """A file that is replaced stays beside the new one, with the time in its name."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if replace and path.is_file():
            old = path.with_stem(f"{path.stem}-until-{datetime.now():%Y%m%d-%H%M%S-%f}")
            _write_new(old, path.read_bytes())
            replace_text(path, rig_text(rig))
        else:
            _write_new(path, rig_text(rig).encode())
    except OSError as error:
        raise disk_error(path, error) from error


def _write_new(path: Path, data: bytes) -> None:
    with new_file(path) as file, file:
        RealDisk().write(file, 0, data)
        RealDisk().sync(file)
