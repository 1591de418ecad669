import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from drivers.errors import InputError
from tests.simulation import simulate, simulated_rig
from tests.tracker.analysis.phenotype.cohorts import QUICK, rows_of, save, table_apart
from tracker.analysis.features.table import FEATURES
from tracker.analysis.phenotype.api import phenotype
from tracker.analysis.phenotype.preparing.cohort import cohort_of
from tracker.analysis.phenotype.resembling.reference import reference_of
from tracker.cli.main import app

TABLE = table_apart([7, 7], 30, 4, untidy=False)


@pytest.fixture
def table(tmp_path):
    return save(rows_of(TABLE, slice(1, None)), tmp_path / "features.csv")


def run(*arguments):
    result = CliRunner().invoke(app, ["phenotype", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def test_from_a_table_to_a_report_and_on_to_a_new_animal(table, tmp_path):
    output = run(table, "--out", tmp_path / "known", "--control", "s1", "--ignore", "feature_1")
    assert "Accuracy        100.0%" in output
    summary = json.loads((tmp_path / "known" / "summary.json").read_text())
    assert [summary[key] for key in ("rows", "features", "clusters_gap", "accuracy")] == [13, 29, 2, 1]
    new = save(rows_of(TABLE, [0]), tmp_path / "new.csv")
    assert "row 2: resembles N2" in run(new, "--reference", tmp_path / "known", "--out", tmp_path / "new")
    assert (tmp_path / "new" / "report.html").exists()


def test_a_recording_is_measured_and_compared(tmp_path):
    known = replace(table_apart([6, 6], len(FEATURES)), features=tuple(FEATURES))
    reference_of(cohort_of(known)).save(tmp_path / "made-up.json")
    simulate(tmp_path / "worm.h5", simulated_rig(fps=2, seed=1), 8)
    (tmp_path / "broken.h5").write_text("no recording")
    results = phenotype(tmp_path, tmp_path / "out", reference=tmp_path / "made-up.json")
    assert [(one.name, one.verdict) for one in results.resemblances] == [(str(tmp_path / "worm.h5"), None)]
    assert results.notes[-1].startswith("Left out broken.h5: This file is not a wormtrack")
    assert (tmp_path / "out" / "features.csv").exists()


@pytest.mark.parametrize("name", ["report.html", "reference.json"])
def test_nothing_is_overwritten_and_no_work_is_done_first(table, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        phenotype(table, tmp_path, on_progress=lambda *_: pytest.fail("the work started"))
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("stop_at", ["Clustering", "Writing the report"])
def test_cancelling_leaves_nothing(table, tmp_path, stop_at):
    shares = []

    def on_progress(step, share):
        shares.append(round(share, 9))
        if step == stop_at and share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        phenotype(table, tmp_path / "a" / "b", on_progress=on_progress, effort=QUICK)
    assert list(tmp_path.iterdir()) == [table]
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1


def test_wrong_calls(table, tmp_path):
    with pytest.raises(InputError, match="either one table"):
        phenotype([table, table], tmp_path / "out")
    with pytest.raises(InputError, match="Cannot make the folder"):
        phenotype(table, table)
    with pytest.raises(InputError, match="--seed"):
        phenotype(table, tmp_path / "out", seed=-1)
    assert list(tmp_path.iterdir()) == [table]
