import json
import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from tests.tracker.bench.recordings import write_recording
from tests.tracker.recording.samples import EVENT, METADATA, check_frames, frame, record, same_image
from tracker.recording import schema
from tracker.recording.reader import open_recording
from tracker.recording.repair import repair

DOCS = (Path(__file__).parents[3] / "docs" / "recording-format.md").read_text("utf-8")
FIXTURES = Path(__file__).parent / "fixtures"


def test_the_columns_match_the_rows():
    for columns, row in [
        (schema.FRAME_COLUMNS, schema.FrameRow),
        (schema.IMAGE_COLUMNS, schema.ImageEntry),
        (schema.EVENT_COLUMNS, schema.Event),
    ]:
        assert tuple(column.name for column in columns) == row._fields


def test_bare_h5py_finds_plain_described_datasets(finished):
    with h5py.File(finished) as file:
        assert (file.attrs["format"], file.attrs["format_version"]) == (b"wormtrack recording", 1)
        assert json.loads(file.attrs["metadata"]) == METADATA
        assert file["frames/time_s"][:].tolist() == [0, 0.5, 1, 1.5, 2, 2.5]
        assert file["frames/x_um"].attrs["units"] == "um"
        assert file["events/message"].asstr()[0] == EVENT.message
        names = []
        file.visit(names.append)
        datasets = [file[name] for name in names if isinstance(file[name], h5py.Dataset)]
        assert len(datasets) == 1 + len(schema.FRAME_COLUMNS) + 7 + 8 + 4
        for dataset in datasets:
            assert dataset.attrs["units"]
            assert dataset.attrs["description"]
            assert dataset.id.get_type().get_class() in (h5py.h5t.INTEGER, h5py.h5t.FLOAT, h5py.h5t.STRING)
            assert dataset.id.get_create_plist().get_nfilters() == 0


def test_the_documented_reader_works(finished):
    code = re.search(r"```python\n(import json.*?)```", DOCS, re.S)[1]
    assert len([line for line in code.splitlines() if line]) <= 10
    names = {}
    exec(code, names)
    with h5py.File(finished) as file:
        forms = set(zip(file["crops/bytes_per_px"], file["crops/compressed"], strict=True))
        assert forms == {(0, 0), (1, 0), (1, 1), (2, 0), (2, 1)}
        assert all(same_image(names["image"](file, number), frame(number)[1]) for number in range(6))
        assert same_image(names["image"](file, 1, "full_frames"), frame(4)[2])


def test_the_docs_list_every_column():
    for column in (*schema.FRAME_COLUMNS, *schema.FULL_FRAME_COLUMNS, *schema.EVENT_COLUMNS):
        assert f"| `{column.name}` | `{column.dtype}` | {column.units} | {column.description} |" in DOCS


def test_adding_to_a_finished_file_with_h5py_does_no_harm(finished):
    with h5py.File(finished, "r+") as file:
        file["mine"] = range(10_000)
        file.attrs["rejected"] = "dried out"
    with open_recording(finished) as recording:
        check_frames(recording)


@pytest.mark.parametrize("note_bytes", [0, 2000, 100_000])
def test_metadata_of_any_size_is_kept(tmp_path, note_bytes):
    metadata = {"notes": "n" * note_bytes}
    with open_recording(record(tmp_path / "worm.h5", frames=0, metadata=metadata)) as recording:
        assert recording.metadata == metadata


@pytest.mark.parametrize(
    ("name", "ending"), [("v1-finished.h5", "finished"), ("v1-unfinished.h5", "interrupted")]
)
def test_version_1_files_stay_readable(tmp_path, name, ending):
    """Never remake these files: they stand for the recordings that labs already have."""
    repair(FIXTURES / name, tmp_path / name)
    for path in FIXTURES / name, tmp_path / name:
        with open_recording(path) as recording:
            assert (len(recording), recording.ending, recording.events) == (6, ending, (EVENT,))
            assert recording.metadata == METADATA
            check_frames(recording)


@pytest.mark.parametrize("ending", [schema.Ending.FINISHED, schema.Ending.INTERRUPTED])
def test_withdrawn_positions_are_empty_for_every_reader(tmp_path, ending):
    events = [schema.Event(1.0, "positions withdrawn", "")]
    path = write_recording(tmp_path / "a.h5", frames=4, ending=ending, events=events)
    repair(path, tmp_path / "b.h5")
    with open_recording(path) as recording, h5py.File(tmp_path / "b.h5") as file:
        for values in recording.column("x_um"), recording.column("y_um"), file["frames/x_um"][:]:
            assert np.isnan(values).tolist() == [False, False, True, True]
        assert np.isfinite(recording.column("stage_x_um")).all()
