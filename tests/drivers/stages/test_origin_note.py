from unittest.mock import patch

import pytest

from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.stages.common.origin_note import Origin, OriginNote

ORIGIN = Origin(place_um=Vector(1.5, -2))


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-3] + b"\xff", lambda text: text[:4], lambda text: bytes(len(text))]
)
def test_a_damaged_note_is_no_origin_and_can_be_replaced(tmp_path, damage):
    path = tmp_path / "state" / "origin"
    OriginNote(path).write(ORIGIN)
    path.write_bytes(damage(path.read_bytes()))
    assert OriginNote(path).read() is None
    OriginNote(path).write(ORIGIN)
    assert OriginNote(path).read() == ORIGIN


def test_a_note_that_cannot_be_read_just_then_is_still_voided(tmp_path):
    note = OriginNote(tmp_path / "origin")
    note.write(ORIGIN)
    with patch("pathlib.Path.read_bytes", side_effect=PermissionError):
        note.write(None)
    assert note.read() is None


def test_a_place_that_cannot_be_written_matters_only_when_there_is_an_origin_to_note(tmp_path):
    (tmp_path / "file").touch()
    note = OriginNote(tmp_path / "file" / "origin")
    note.write(None)
    with pytest.raises(InputError, match="origin_file"):
        note.write(ORIGIN)


@pytest.mark.parametrize("origin", [ORIGIN, None])
def test_another_file_is_never_overwritten(tmp_path, origin):
    path = tmp_path / "rig.toml"
    path.write_text("[stage]")
    with pytest.raises(InputError, match="never overwritten"):
        OriginNote(path).write(origin)
    assert path.read_text() == "[stage]"
