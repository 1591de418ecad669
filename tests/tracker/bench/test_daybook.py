from datetime import date
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from drivers.errors import InputError
from tests.tracker.bench.recordings import write_recording
from tracker.bench.daybook import day_folder, disk_time_left_s, list_recordings, new_recording_path
from tracker.bench.worm_ids import next_worm_id
from tracker.recording.rejection import reject, rejection_of, unreject
from tracker.recording.repair import repair
from tracker.recording.writer import RESERVE_BYTES
from tracker.settings.plan import Experiment
from tracker.settings.rig import SIMULATED_RIG, Rig


@pytest.mark.parametrize(
    ("previous", "label"),
    [("", "1"), ("9", "10"), ("plate2-07", "plate2-08"), ("big", "big-2"), ("20261231-0a1b2c-41", "42")],
)
def test_ids_count_up(previous, label):
    day, _, rest = next_worm_id(previous).split("-", 2)
    assert (day, rest) == (f"{date.today():%Y%m%d}", label)


def test_the_same_count_never_gives_the_same_id():
    assert len({next_worm_id("7") for _ in range(20)}) == 20


def test_a_long_id_stays_valid():
    assert Experiment(worm_id=next_worm_id("w" * 199 + "9")).worm_id.endswith("w10")


def test_names_never_collide_or_leave_the_folder(tmp_path):
    experiment = Experiment(strain="../+/+", worm_id="1")
    paths = {new_recording_path(tmp_path / "day", experiment) for _ in range(20)}
    assert len(paths) == 20
    assert {path.parent for path in paths} == {tmp_path / "day"}


def test_simulated_worms_are_kept_apart(tmp_path):
    assert day_folder(tmp_path, Rig(), date(2027, 3, 4)) == tmp_path / "2027-03-04"
    assert day_folder(tmp_path, SIMULATED_RIG) != day_folder(tmp_path, Rig())


def test_rejecting_leaves_the_recording_as_it_was(tmp_path):
    path = write_recording(tmp_path / "a.h5")
    before = path.read_bytes()
    with pytest.raises(InputError, match="reason"):
        reject(path, " ")
    assert rejection_of(path) is None
    reject(path, "Left the lawn, 线虫")
    reject(path, "Injured")
    assert rejection_of(path) == "Left the lawn, 线虫\nInjured"
    unreject(path)
    assert rejection_of(path) is None
    assert path.read_bytes() == before


def test_the_list_is_newest_first_and_survives_a_bad_file(tmp_path):
    write_recording(tmp_path / "b.h5", start_time="2020-01-01T09:00:00+00:00")
    reject(write_recording(tmp_path / "a.h5", start_time="2020-01-01T10:00:00+00:00"), "Dead")
    (tmp_path / "c.h5").write_text("not a recording")
    listed = [(entry.path.name, entry.duration_s, entry.rejection) for entry in list_recordings(tmp_path)]
    assert listed == [("c.h5", 0, None), ("a.h5", 50, "Dead"), ("b.h5", 50, None)]
    assert list_recordings(tmp_path / "tomorrow") == []


@pytest.mark.parametrize("call", ["open", "stat"])
def test_a_file_that_is_locked_for_a_moment_is_listed_once_it_is_free(tmp_path, call):
    path = write_recording(tmp_path / "a.h5")
    (tmp_path / "._a.h5").write_text("as macOS leaves on a memory stick")
    usual = getattr(Path, call)

    def locked(file, *arguments, **options):
        if file == path:
            raise PermissionError(13, "In use")
        return usual(file, *arguments, **options)

    with patch.object(Path, call, locked):
        assert [entry.quality for entry in list_recordings(tmp_path)] == [None]
    assert [entry.duration_s for entry in list_recordings(tmp_path)] == [50]


def test_a_rejection_follows_a_repair_but_never_passes_to_a_new_recording(tmp_path):
    reject(path := write_recording(tmp_path / "a.h5"), "Dead")
    repair(path, tmp_path / "b.h5")
    assert rejection_of(tmp_path / "b.h5") == "Dead"
    path.unlink()
    for make in (write_recording, lambda path: repair(tmp_path / "b.h5", path)):
        with pytest.raises(InputError, match=r"a\.h5\.rejected\.txt is left"):
            make(path)
    assert not path.exists()


def test_disk_time_leaves_the_reserve_and_needs_no_folder_yet(tmp_path):
    disk = SimpleNamespace(free_bytes={tmp_path: RESERVE_BYTES + 5000}.get)
    assert disk_time_left_s(disk, tmp_path / "not" / "yet", bytes_per_s=100) == 50
