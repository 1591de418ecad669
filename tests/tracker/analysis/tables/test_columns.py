import numpy as np
import pandas as pd
import pytest

from drivers.errors import InputError
from tracker.analysis.features.table import FEATURES
from tracker.analysis.tables.columns import DETAILS, why_not_a_feature
from tracker.analysis.tables.reading import read_table

NOT_FEATURES = (
    *DETAILS,
    *("quality_found_share", "ID", "Worm ID", "wormId", "wormid", "worm_index", "Worm #", "No.", "index"),
    *("Unnamed: 0", "plate", "Plate No", "well_name", "imaging_plate_id", "imaging_run_number", "replicate"),
    *("date_yyyymmdd", "Recording date", "timestamp", "Age (days)", "Temperature (°C)", "fps", "duration_s"),
    *("um_per_px", "n_skeletons", "Número", "batch"),
)
LOOKALIKES = (
    *("worm_length", "coil_index", "time_paused", "reversal_number", "width_mid", "run_length", "run_time"),
    *(
        "run_duration",
        "plate_coverage",
        "day_night_ratio",
        "centroid",
        "average",
        "update_rate",
        "well_being",
    ),
    *("frames_in_reversal", "path_transit_time_head_95th", "cluster_3", "track_length", "n", "x"),
)


def test_ids_and_details_are_known_by_name():
    assert [name for name in NOT_FEATURES if not why_not_a_feature(name)] == []


def test_features_with_like_names_stay():
    assert [name for name in (*FEATURES, *LOOKALIKES) if why_not_a_feature(name)] == []


@pytest.fixture
def path(tmp_path):
    rng = np.random.default_rng(0)
    columns = {
        "strain": ["N2", "CB"] * 6,
        "lfd": rng.permutation(12) + 101,
        "tier": np.repeat(np.arange(1, 7), 2),
        "wann": [20270102, 20270103] * 6,
        "tag": [f"{number:03}" for number in range(5, 125, 10)],
        "lot": ["1_2", "1_3"] * 6,
        "age": [1, 2, 2] * 4,
        "reversals": rng.integers(0, 9, 12),
        "speed": rng.random(12),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv")
    return tmp_path / "t.csv"


def test_ids_and_dates_are_known_by_their_values(path):
    table = read_table(path)
    assert table.features == ("reversals", "speed")
    assert table.left_out == {
        "Unnamed: 1": "it has no name",
        "strain": "the labels",
        "lfd": "its values count the rows",
        "tier": "its values count the rows",
        "wann": "its values are dates",
        "tag": "its values are ids, with leading zeros",
        "lot": "it holds text",
        "age": "a detail of the recording",
    }


def test_the_user_can_overrule_it(path):
    assert read_table(path, use=["Age", "lfd"], ignore=["speed"]).features == ("lfd", "age", "reversals")


STRAIN, PLACE = np.divmod(np.arange(12), 6)
SHUFFLED = np.array([7, 2, 9, 0, 11, 4, 6, 1, 10, 3, 8, 5])
SPACED = np.array([3, 8, 20, 21, 40, 47, 90, 95, 120, 150, 151, 199])


def with_column(tmp_path, name, values, order=slice(None), strains=STRAIN):
    frame = pd.DataFrame({"strain": strains, "speed": np.sin(np.arange(12)), name: values})
    frame.iloc[order].to_csv(tmp_path / "t.csv", index=False)
    return read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("values", "order"),
    [
        (101 + 100 * STRAIN + PLACE, SHUFFLED),
        (4000 + 17 * STRAIN, SHUFFLED),
        (SPACED, slice(None)),
        ((101 + 100 * STRAIN + PLACE) / 100, SHUFFLED),
        (0.25 + STRAIN / 3, SHUFFLED),
        (46389 + SPACED / 1440, slice(None)),  # a spreadsheet's times
    ],
)
def test_numbers_that_give_the_label_away_are_no_feature(tmp_path, values, order):
    assert with_column(tmp_path, "x", values, order).features == ("speed",)


def test_measurements_that_look_like_them_stay(tmp_path):
    sorted_by_it = with_column(tmp_path, "area", SPACED, strains=SHUFFLED // 6)
    assert (sorted_by_it.features, sorted_by_it.notes) == (("speed", "area"), ())
    nearly_apart = np.array([0] * 5 + [1, 0] + [1] * 5)
    assert with_column(tmp_path, "area", SPACED / 7, strains=nearly_apart).features == ("speed", "area")
    assert with_column(tmp_path, "area", SPACED / 7, SHUFFLED).features == ("speed", "area")
    ours = next(iter(FEATURES))
    assert with_column(tmp_path, ours, STRAIN).features == ("speed", ours)
    doubtful = with_column(tmp_path, "area", SPACED, SHUFFLED)
    assert doubtful.features == ("speed", "area")
    assert "'area' tell the labels apart" in doubtful.notes[0]


def test_a_column_of_numbered_classes_is_not_passed_over(tmp_path):
    (tmp_path / "t.csv").write_text("class,speed\n1,0.5\n1,0.7\n2,0.2\n")
    with pytest.raises(InputError, match="--label"):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("separator", " \t,")
def test_row_names_with_no_header_cell_are_no_feature(tmp_path, separator):
    text = '"strain" "speed"\n"1" "N2" 0.5\n"2" "N2" NA\n"5" "unc-2" 0.2\n'
    (tmp_path / "t.txt").write_text(text.replace(" ", separator))
    table = read_table(tmp_path / "t.txt")
    assert (table.labels.tolist(), table.values.tolist()) == (["N2", "unc-2"], [[0.5], [0.2]])
