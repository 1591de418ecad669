"""Libraries that only some rigs need."""

from collections.abc import Iterator
from contextlib import contextmanager

from drivers.errors import InputError


def install_advice(extra: str) -> str:
    return f'Run `pip install ".[{extra}]"` in wormtrack\'s folder.'


@contextmanager
def importing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"The {extra} driver cannot load its library ({error}). {install_advice(extra)}"
        ) from error
