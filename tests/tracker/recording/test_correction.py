from pathlib import Path

import pytest

import tracker
from tests.tracker.recording import samples


def details(path):
    with tracker.open_recording(path) as recording:
        return recording.metadata["experiment"]


def test_corrections_add_up_and_leave_the_recording_as_it_was(either):
    before = either.read_bytes()
    tracker.correct(either, strain="unc-2 线虫")
    tracker.correct(either, ventral_side="Clockwise")
    wanted = samples.METADATA["experiment"] | {"strain": "unc-2 线虫", "ventral_side": "clockwise"}
    assert wanted.items() <= details(either).items()
    assert either.read_bytes() == before


def test_a_correction_can_be_taken_back(finished):
    tracker.correct(finished, strain="unc-2")
    tracker.correct(finished, strain="N2")
    assert details(finished)["strain"] == "N2"


def test_a_repaired_copy_keeps_the_correction(unfinished, tmp_path):
    tracker.correct(unfinished, worm_id="8")
    tracker.repair(unfinished, tmp_path / "copy.h5")
    assert details(tmp_path / "copy.h5")["worm_id"] == "8"


def test_a_new_recording_never_takes_on_an_old_ones_correction(finished):
    tracker.correct(finished, strain="unc-2")
    finished.unlink()
    with pytest.raises(tracker.InputError, match="left from an earlier recording"):
        samples.record(finished)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [({"strian": "N2"}, "strain"), ({"worm_id": " "}, "empty"), ({"ventral_side": "up"}, "clockwise")],
)
def test_wrong_details_change_nothing(finished, wrong, cause):
    with pytest.raises(tracker.InputError, match=cause):
        tracker.correct(finished, **wrong)
    assert details(finished) == samples.METADATA["experiment"]


def test_a_note_of_the_first_version_is_read(finished):
    Path(f"{finished}.corrected.json").write_text('{"version": 1, "experiment": {"strain": "CB4856"}}')
    assert details(finished)["strain"] == "CB4856"


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2, "experiment": {}}', '{"version": 1}'])
def test_a_damaged_note_is_not_passed_over(finished, text):
    Path(f"{finished}.corrected.json").write_text(text)
    with pytest.raises(tracker.InputError, match=r"corrected\.json"):
        details(finished)
