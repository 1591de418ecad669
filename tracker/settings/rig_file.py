"""Reading a rig.toml, and writing a calibration into it."""

from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import InvalidCharInStringError, ParseError, TOMLKitError

from drivers.errors import InputError
from tracker.recording.files import replace_text
from tracker.settings.calibration import Calibration
from tracker.settings.checking import changed, checked
from tracker.settings.rig import Rig

LARGEST_BYTES = 100_000
# Elsewhere, true would pass for the number 1.
SWITCHES = ("mirrored", "echo", "dtr", "keeps_position", "restarts_on_connecting")
BACKSLASH_ADVICE = "Put text that has backslashes in single quotes, as in 'C:\\Program Files\\camera.cti'."


def load_rig(path: str | Path) -> Rig:
    path = Path(path)
    tables = _tidy(_read(path).unwrap(), path)
    rig = checked(Rig, {name: table for name, table in tables.items() if table != {}}, str(path))
    for name, table in (("camera", rig.camera), ("stage", rig.stage), ("simulator", rig.simulator)):
        if table and (files := {key: path.parent / value for key, value in table if isinstance(value, Path)}):
            rig = changed(rig, **{name: changed(table, **files)})
    return rig


def save_calibration(path: Path, calibration: Calibration) -> None:
    save_keys(path, "calibration", calibration.model_dump(mode="json", exclude_none=True))


def save_keys(path: Path, table_name: str, values: dict[str, Any]) -> None:
    """Keeps everything else, comments included."""
    document = _read(path)
    table = document.setdefault(_as_typed(table_name, document), tomlkit.table())
    for key, value in values.items():
        table[_as_typed(key, table)] = value
    try:
        replace_text(path, tomlkit.dumps(document))
    except OSError as error:
        raise InputError(
            f"Cannot write to {path} ({error.strerror}). Put this in it yourself:\n"
            f"[{table_name}]\n{tomlkit.dumps(table)}"
        ) from error


def _read(path: Path) -> tomlkit.TOMLDocument:
    if not path.is_file():
        raise InputError(f"There is no rig file at {path}. Check the path.")
    if path.stat().st_size > LARGEST_BYTES:
        raise InputError(
            f"{path} is over {LARGEST_BYTES // 1000} kB, too large for a rig file. Check the path."
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomlkit.parse(text)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except ParseError as error:
        line = ["", *text.split("\n"), ""][error.line].strip()
        advice = "Write key = value, with text in straight quotes and numbers like 0.25, with no unit."
        if isinstance(error, InvalidCharInStringError) or "\\" in line:
            advice = BACKSLASH_ADVICE
        raise InputError(f"{path}: cannot read line {error.line}, `{line:.100}`. {advice}") from None
    except (TOMLKitError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def _tidy(table: dict[str, Any], path: Path) -> dict[str, Any]:
    """Letter case does not matter in keys and driver names."""
    tidy: dict[str, Any] = {}
    for typed_key, value in table.items():
        key = typed_key.lower()
        if key in tidy:
            raise InputError(f"{path}: {key} is given twice. Remove one.")
        if isinstance(value, str) and any(character < " " for character in value):
            raise InputError(
                f"{path}: a backslash in {key} was read as a control character. {BACKSLASH_ADVICE}"
            )
        if isinstance(value, bool) and key not in SWITCHES:
            raise InputError(f"{path}: {key} cannot be {str(value).lower()}. Give a number or text.")
        if key == "driver" and isinstance(value, str):
            value = value.strip().lower().replace("-", "")
        tidy[key] = _tidy(value, path) if isinstance(value, dict) else value
    return tidy


def _as_typed(key: str, table: dict[str, Any]) -> str:
    return next((typed for typed in table if typed.lower() == key), key)
