"""Safetensors files with a kind, a version and a checksum, which appear whole or not at all."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from drivers.errors import InputError
from tracker.recording.files import open_to_read

VERSION = 1
DRAFT = "draft"

type Tensors = dict[str, NDArray[Any]]  # each is C-contiguous


def write_tensors(path: Path, kind: str, tensors: Tensors, facts: dict[str, Any]) -> None:
    """Replaces the file, so it is for a training's own folder only."""
    header = {"kind": kind, "version": VERSION, "facts": facts, "sha256": _checksum(tensors, facts)}
    draft = path.with_name(DRAFT)
    with draft.open("wb") as file:
        # One key, because safetensors writes several in no fixed order.
        file.write(save(tensors, {"wormtrack": json.dumps(header)}))
        file.flush()
        os.fsync(file)
    draft.replace(path)


def read_tensors(path: Path, kind: str, advice: str) -> tuple[Tensors, dict[str, Any]]:
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a wormtrack {kind}. {advice}")
    open_to_read(path).close()  # for its plain errors
    foreign = InputError(f"{path} is not a wormtrack {kind}, or is cut short. {advice}")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["wormtrack"])
            if header["kind"] != kind:
                raise foreign
            if header["version"] > VERSION:
                raise InputError(
                    f"{path} has format {header['version']}, and this wormtrack reads up to {VERSION}. "
                    "Update wormtrack."
                )
            # Copied, because Windows cannot replace a file that is still mapped.
            tensors = {name: file.get_tensor(name).copy() for name in file.keys()}  # noqa: SIM118
        is_intact = header["sha256"] == _checksum(tensors, header["facts"])
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise foreign from error
    if not is_intact:
        raise InputError(f"{path} is damaged: its checksum is wrong. {advice}")
    return tensors, header["facts"]


def _checksum(tensors: Tensors, facts: dict[str, Any]) -> str:
    checksum = hashlib.sha256(json.dumps(facts).encode())
    for name, values in sorted(tensors.items()):
        checksum.update(f"{name}{values.dtype}{values.shape}".encode())
        checksum.update(values.tobytes())
    return checksum.hexdigest()
