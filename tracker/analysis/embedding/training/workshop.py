"""The folder beside a model that holds its unfinished training."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from drivers.errors import InputError
from tracker.analysis.embedding.networks.tensor_files import DRAFT
from tracker.recording.disk import disk_error
from tracker.recording.files import new_file

LOCK, PICTURES = "lock", "pictures.bytes"
INDEX, POSE, BEHAVIOUR, MODEL = (f"{name}.safetensors" for name in ("index", "pose", "behaviour", "model"))


def workshop_of(model: Path) -> Path:
    return model.with_name(f"{model.name}.unfinished")


def start_again(folder: Path) -> str:
    return f"Delete the folder {folder} to start the training again."


@contextmanager
def workshop(model: Path) -> Iterator[Path]:
    """The block writes MODEL there, which then takes its place. Work worth resuming outlives a failure."""
    folder = workshop_of(model)
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create {folder}: {error.strerror}. Choose another --out.") from error
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        held = lock.acquire()
    except Timeout:
        raise InputError(
            f"Another training is making {model}. Wait for it, or choose another --out."
        ) from None
    is_finished = False
    try:
        with held:
            yield folder
            with new_file(model) as placeholder:
                placeholder.close()
                (folder / MODEL).replace(model)
            is_finished = True
    except OSError as error:
        raise disk_error(folder, error) from error
    finally:
        if is_finished or not (folder / INDEX).exists():
            _remove(folder)


def _remove(folder: Path) -> None:
    """By name, so that a user's own file stays. On Windows, one that is open elsewhere may stay too."""
    with suppress(OSError):
        for name in (INDEX, PICTURES, DRAFT, POSE, BEHAVIOUR, MODEL, LOCK):
            (folder / name).unlink(missing_ok=True)
        folder.rmdir()
