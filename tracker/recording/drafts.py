"""Outputs are written in a hidden folder, and get their names only once they are whole."""

import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from drivers.errors import InputError
from tracker.recording.files import make_folder


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A hidden folder on the same disk, which goes when the block ends."""
    drafts = folder / f".drafts-{uuid.uuid4().hex[:8]}"
    try:
        drafts.mkdir()
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another folder.") from error
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


@contextmanager
def all_or_none(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yields where to write files of these names. They appear in `folder` together, unless the block fails.

    A name that is taken is refused before any work is done.
    """
    _check_free(folder, names)
    with ExitStack() as undo:
        for missing in (path for path in reversed((folder, *folder.parents)) if not os.path.lexists(path)):
            undo.callback(_remove_if_empty, missing)
        make_folder(folder)
        with drafts_in(folder) as drafts:
            yield drafts
            _check_free(folder, names)
            for draft in (drafts / name for name in names if (drafts / name).exists()):
                undo.callback(draft.rename(folder / draft.name).unlink)
        undo.pop_all()


def _check_free(folder: Path, names: Sequence[str]) -> None:
    for name in names:
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} already exists, and is never overwritten. Choose another folder."
            )


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
