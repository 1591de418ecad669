import csv
import errno
from unittest import mock

import pytest

from drivers.errors import DiskError, InputError
from tests.tracker.recording.samples import METADATA, record
from tracker.recording import csv_export
from tracker.recording.csv_export import export_csv
from tracker.recording.reader import open_recording
from tracker.recording.schema import FrameRow


def exported(path):
    out = path.with_suffix(".csv")
    with open_recording(path) as recording:
        export_csv(recording, out)
    return out.read_text().splitlines()


def test_values_are_exact_and_unknown_ones_empty(either, monkeypatch):
    monkeypatch.setattr(csv_export, "BLOCK_ROWS", 4)
    lines = exported(either)
    assert lines[0].split(",") == ["frame", *FrameRow._fields[:-2]]
    assert lines[2] == "1,0.5,1,1,3,21,17,,-0.3333333333333333,1.1,0.9,,,0,0,0,0,0,0,15,"
    assert lines[4] == "3,1.5,0,,,,,,,,,,,0,0,0,0,0,0,45,"
    assert [row["blurred"] for row in csv.DictReader(lines)] == list("000010")


def test_only_simulated_recordings_have_the_truth(tmp_path):
    lines = exported(record(tmp_path / "worm.h5", frames=0, metadata=METADATA | {"simulator": {"seed": 0}}))
    assert lines == [",".join(["frame", *FrameRow._fields])]


def test_nothing_is_overwritten(finished):
    finished.with_suffix(".csv").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        exported(finished)
    assert finished.with_suffix(".csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "full"), DiskError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_leaves_no_partial_file(finished, failure, raised):
    with mock.patch.object(csv_export, "_cells", side_effect=failure), pytest.raises(raised):
        exported(finished)
    assert not finished.with_suffix(".csv").exists()
