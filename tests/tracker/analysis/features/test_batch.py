"""Many files into one table."""

import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import h5py
import pandas as pd
import pytest
from typer.testing import CliRunner

from drivers.errors import InputError
from tests.tracker.analysis.features.tracks import moved, rows, steady, write_wcon
from tracker.analysis.features.batch import measure_all
from tracker.analysis.features.table import FEATURES
from tracker.analysis.features.worms import features_of
from tracker.analysis.tables.columns import DETAILS
from tracker.cli.main import app
from tracker.recording.rejection import reject

SPEED = "wave_speed_lengths_per_s_mean"


@pytest.fixture
def worms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, speed in (("1.wcon", 100), ("2.wcon", 150), ("10.wcon", 200)):
        write_wcon(tmp_path / "worms" / name, steady(3, speed))
    return tmp_path / "worms"


def speeds(table="t.csv"):
    return (pd.read_csv(table)[SPEED] * 20).round().mul(50).tolist()


def features(*arguments, status=0):
    result = CliRunner().invoke(app, ["features", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_folder_as_it_really_is(worms):
    write_wcon(worms / "later" / "pair.WCON", steady(3, 250), steady(3, 50), strain="=x")
    with zipfile.ZipFile(worms / "packed.wcon.zip", "w") as packed:
        packed.write(write_wcon(worms.parent / "packed.wcon", steady(3, 300)), "packed.wcon")
    reject(write_wcon(worms / "dud.wcon", steady(3)), "dried out")
    h5py.File(worms / "embeddings.h5", "w").close()
    write_wcon(worms / "none.wcon")
    said = features("worms", worms / "1.wcon", "--out", "t.csv")
    for words in ("dried out", "embeddings.h5: it is not a recording", "none.wcon: it holds no", "6 rows"):
        assert words in said
    assert speeds() == [100, 150, 200, 250, 50, 300]
    table = pd.read_csv("t.csv")
    assert [name for name in table if not name.startswith("quality_")] == [*DETAILS, *FEATURES]
    assert table["worm_id"].is_unique
    assert table["strain"][3] == "'=x"
    assert table.loc[0, list(FEATURES)].to_dict() == pytest.approx(features_of(worms / "1.wcon"), nan_ok=True)
    assert sorted(path.name for path in worms.parent.glob(".*")) == [".t.csv.resume"]


@pytest.mark.parametrize("links_onward", [True, False])
def test_a_split_recording_is_one_worm(worms, links_onward):
    links = {"current": "_0", "next": ["_1"] * links_onward}, {"current": "_1", "prev": ["_0"]}
    for part in (0, 1):
        write_wcon(
            worms / f"split_{part}.wcon", rows(steady(), slice(12 * part, 12 * part + 12)), files=links[part]
        )
    assert measure_all(worms, "t.csv").rows == 4
    assert pd.read_csv("t.csv")["quality_frames"][3] == 24
    write_wcon(worms / "split_1.wcon", rows(steady(), slice(12, 20)), files=links[1])
    measure_all(worms, "t.csv")
    assert pd.read_csv("t.csv")["quality_frames"][3] == 20


def test_bad_files_are_named_and_the_rest_measured(worms):
    (worms / "cut.wcon").write_text('{"units"')
    (worms / "empty.wcon").touch()
    (worms / "junk.h5").write_bytes(b"junk" * 1000)
    write_wcon(worms / "pixels.wcon", steady(3), unit="px")
    said = features(worms, "--out", "t.csv", status=2)
    for words in ("cut.wcon", "empty.wcon", "junk.h5", "--um-per-px", "4 files failed"):
        assert words in said
    assert speeds() == [100, 150, 200]


@pytest.mark.parametrize("rate_hz", [1, 2])
def test_a_followed_worm_has_no_speeds_and_one_that_slips_keeps_them(worms, rate_hz):
    track = steady(100, 150, rate_hz)
    for name, lost in (("followed", 1), ("slipping", 0.8)):
        lag_um = lost * 132 * track.time_s
        write_wcon(worms / f"{name}.wcon", moved(track, lambda points, lag_um=lag_um: (points.T - lag_um).T))
    assert measure_all(worms, "t.csv").followed == [worms / "followed.wcon"]
    table = pd.read_csv("t.csv")[3:]
    assert table["quality_traction"].tolist() == pytest.approx([0, 0.2], abs=0.05)
    speeds_um_per_s = table["centroid_speed_over_10s_um_per_s_mean"].tolist()
    assert speeds_um_per_s == pytest.approx([float("nan"), 26.5], rel=0.02, nan_ok=True)


def test_the_user_is_told_why_features_are_empty(worms):
    track = steady(3)
    write_wcon(worms / "slow.wcon", steady(4, rate_hz=1.5))
    write_wcon(worms / "headless.wcon", track, track, head="?")
    write_wcon(worms / "pinned.wcon", moved(track, lambda points: (points.T - track.midline_um[:, 0]).T))
    write_wcon(worms / "dot.wcon", replace(track, midline_um=track.midline_um[:, :1]))
    *doubts, _ = features("worms", "--out", "t.csv").replace(str(Path("worms", "_"))[:-1], "").splitlines()
    assert [line.partition(", so ")[0] for line in doubts] == [
        "There is no midline in dot.wcon",
        "The head is never known in headless.wcon",
        "The worm's place is never known in pinned.wcon",
        "The frame rate is too low in slow.wcon",
    ]


def test_a_rate_that_shifts_features_is_named_where_the_table_has_others(worms):
    paths = [
        write_wcon(worms / f"{rate_hz}Hz.wcon", steady(2, rate_hz=rate_hz)) for rate_hz in (3, 2.02, 4, 5)
    ]
    assert measure_all(paths[0], "t.csv").doubts == {}
    assert list(measure_all(paths, "t.csv").doubts.values()) == [paths[:1]]
    assert pd.read_csv("t.csv")["quality_rate_hz"].tolist() == pytest.approx([3, 2.02, 4, 5])


def test_a_named_file_that_is_no_recording_is_an_error(worms):
    h5py.File("embeddings.h5", "w").close()
    assert "Wrote no table" in features("embeddings.h5", "--out", "t.csv", status=2)
    assert not (worms.parent / "t.csv").exists()


def test_it_carries_on_after_an_interruption(worms):
    def stop_after_two(done, total):
        if (done, total) == (2, 3):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure_all(worms, "t.csv", on_progress=stop_after_two)
    journal = worms.parent / ".t.csv.resume"
    journal.write_bytes(journal.read_bytes()[:-100])  # as a kill may leave it
    assert measure_all(worms, "t.csv").reused == [worms / "1.wcon"]
    assert len(measure_all(worms, "fresh.csv").reused) == 3
    assert speeds() == speeds("fresh.csv") == [100, 150, 200]


def test_a_second_run_measures_only_what_is_new_or_changed(worms):
    measure_all(worms, "t.csv")
    write_wcon(worms / "2.wcon", steady(4, 50))
    write_wcon(worms / "3.wcon", steady(3, 300))
    reject(worms / "10.wcon", "hurt")
    assert measure_all(worms, "t.csv").reused == [worms / "1.wcon"]
    assert speeds() == [100, 50, 300]


def test_other_options_are_measured_afresh(worms):
    path = write_wcon(worms / "pixels.wcon", steady(3), unit="px")
    for um_per_px in (1, 2):
        assert not measure_all(path, "t.csv", um_per_px).reused
        assert pd.read_csv("t.csv")["length_um_mean"][0] == pytest.approx(1000 * um_per_px, rel=0.01)
    assert not measure_all(path, "t.csv", 2, "published").reused


def test_nothing_of_the_users_is_overwritten(worms):
    measure_all(worms, "t.csv")
    table = worms.parent / "t.csv"
    with pytest.raises(InputError, match=r"10\.wcon.* would be lost"):
        measure_all(worms / "1.wcon", table)
    table.write_bytes(edited := table.read_bytes().replace(b"N2", b"CB4856"))
    with pytest.raises(InputError, match="never overwritten"):
        measure_all(worms, table)
    assert table.read_bytes() == edited
    with pytest.raises(InputError, match=r"must end in \.csv"):
        measure_all(worms, worms / "1.wcon")


def test_the_row_of_a_file_that_has_since_been_damaged_is_kept(worms):
    measure_all(worms, "t.csv")
    (worms / "2.wcon").write_text("{")
    with pytest.raises(InputError, match=r"2\.wcon, which now fails.*as WCON"):
        measure_all(worms, "t.csv")
    assert speeds() == [100, 150, 200]


def test_a_file_that_appears_meanwhile_is_not_overwritten(worms):
    table = worms.parent / "t.csv"
    with pytest.raises(InputError, match="never overwritten"):
        measure_all(worms, table, on_progress=lambda *_: table.write_text("mine"))
    assert table.read_text() == "mine"


def test_a_table_that_another_program_has_locked_is_named(worms, monkeypatch):
    def unless_locked(path, *arguments, usual=Path.open, **options):
        if path.name == "t.csv":
            raise PermissionError(13, "Permission denied")
        return usual(path, *arguments, **options)

    measure_all(worms, "t.csv")
    monkeypatch.setattr(Path, "open", unless_locked)
    with pytest.raises(InputError, match=r"Cannot open t\.csv"):
        measure_all(worms, "t.csv")


def test_series(worms):
    measure_all(worms, "t.csv")
    write_wcon(worms / "later" / "1.wcon", steady(3, -100), steady(3, 0))
    features(worms, "--out", "t.csv", "--series", "series")
    tables = sorted((worms.parent / "series").iterdir())
    assert [set(pd.read_csv(table)["state"]) for table in tables] == [
        {state} for state in ("forward", "backward", "pause", "forward", "forward")
    ]
    assert pd.read_csv("series/2.csv")["speed_um_per_s"][2] == pytest.approx(135, rel=0.05)
    tables[0].unlink()
    tables[-1].write_text("mine")
    batch = measure_all(worms, "t.csv", series="series")
    assert (len(batch.reused), list(batch.failed), batch.rows) == (2, [worms / "2.wcon"], 5)
    assert tables[0].exists()
    assert tables[-1].read_text() == "mine"


def test_one_worm_of_several_is_chosen_by_its_id(worms):
    path = write_wcon(worms / "pair.wcon", steady(3, 100), steady(3, 200))
    for worm in ("2", 2, "pair:2"):
        assert features_of(path, worm=worm)[SPEED] == pytest.approx(0.2, rel=0.1)
    for worm in (None, "3"):
        with pytest.raises(InputError, match="worm=ID from 'pair:1', 'pair:2'"):
            features_of(path, worm=worm)


@pytest.mark.parametrize(
    "wrong", [{"um_per_px": 0}, {"mask": "best"}, {"jobs": 0}, {"eigenworms": "absent.csv"}]
)
def test_wrong_options(worms, wrong):
    with pytest.raises(InputError):
        measure_all(worms, "t.csv", **wrong)
    assert [path.name for path in worms.parent.iterdir()] == ["worms"]


SPREAD = """
import sys
from tracker.analysis.features.worms import features_of
features_of("worms/1.wcon")
assert "pandas" not in sys.modules

from distributed import LocalCluster
from tracker.cli.main import app
def features(*arguments):
    assert not app(["features", "worms", *arguments], standalone_mode=False)

features("--out", "cores/t.csv", "--jobs", "2")
loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **loopback) as cluster:
    features("--out", "cluster/t.csv", "--scheduler", cluster.scheduler_address)
    assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 3
"""


def test_other_processes_and_a_cluster_give_the_same_table(worms):
    """In a process of its own, since both keep threads."""
    tables = [worms.parent / name / "t.csv" for name in ("here", "cores", "cluster")]
    for table in tables:
        table.parent.mkdir()
    measure_all("worms", tables[0])
    subprocess.run([sys.executable, "-c", SPREAD], check=True, timeout=300)
    assert len({table.read_bytes() for table in tables}) == 1
