"""What to tell the user about a file that cannot be read."""

from pathlib import Path

from drivers.errors import InputError
from tracker.recording.schema import FORMAT_VERSION


def not_a_recording(path: Path) -> InputError:
    return InputError(
        f"{path} is not a wormtrack recording, or was cut off before its first frame. "
        "Choose a file made by `wormtrack record`."
    )


def damaged(path: Path, what: str) -> InputError:
    return InputError(
        f"{path} is damaged or cut short: {what}. Copy it again from the original, "
        f'or save what is intact with `wormtrack repair "{path}" --out NEW.h5`.'
    )


def check_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has recording format {version}, and this wormtrack reads up to {FORMAT_VERSION}. "
            "Update wormtrack."
        )
