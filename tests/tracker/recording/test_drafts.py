import pytest

from drivers.errors import InputError
from tracker.recording.drafts import all_or_none


def write(folder, names, then=lambda: None):
    with all_or_none(folder, ["a", "b", "optional"]) as drafts:
        for name in names:
            (drafts / name).write_text("ours")
        then()


def test_only_the_named_files_appear(tmp_path):
    write(tmp_path / "new" / "out", ["a", "b", "scratch"])
    assert sorted(path.name for path in (tmp_path / "new" / "out").iterdir()) == ["a", "b"]


def test_a_failure_takes_back_the_folders_that_it_made(tmp_path):
    with pytest.raises(ZeroDivisionError):
        write(tmp_path / "new" / "out", ["a"], then=lambda: 1 / 0)
    assert not list(tmp_path.iterdir())


def test_a_taken_name_is_refused_before_the_work(tmp_path):
    (tmp_path / "optional").write_text("mine")
    with pytest.raises(InputError, match="optional already exists"):
        write(tmp_path, [], then=pytest.fail)


def test_a_name_that_is_taken_meanwhile_is_not_overwritten(tmp_path):
    with pytest.raises(InputError, match="b already exists"):
        write(tmp_path, ["a", "b"], then=lambda: (tmp_path / "b").write_text("mine"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
