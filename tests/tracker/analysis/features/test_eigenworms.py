import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from drivers.errors import InputError
from tests.eigenworm_basis import computed_eigenworms
from tests.shared import DATA, needs_shared
from tests.tracker.analysis.features.tracks import steady, write_wcon
from tracker.analysis.features.kinematics.eigenworm_file import read_eigenworms
from tracker.analysis.features.kinematics.eigenworms import built_in_eigenworms
from tracker.analysis.features.worms import features_of


def cosines(angles=48, modes=6):
    return np.sqrt(2 / angles) * np.cos(
        np.pi * np.outer(np.arange(angles) + 0.5, np.arange(1, modes + 1)) / angles
    )


def text(matrix, separator=",", before=lambda row: ""):
    return "".join(
        before(row) + separator.join(f"{x:.6f}" for x in line) + "\n" for row, line in enumerate(matrix)
    )


@needs_shared
def test_the_built_in_basis_is_what_the_script_computes():
    assert built_in_eigenworms() == pytest.approx(computed_eigenworms()[0], abs=1e-5)


@needs_shared
@pytest.mark.parametrize("name", ["openworm/master_eigen_worms_N2.mat", "wormpose/EigenWorms.csv"])
def test_its_first_four_modes_span_those_of_a_published_basis(name):
    overlap = read_eigenworms(DATA / "eigenworm-bases" / name)[:, :4].T @ built_in_eigenworms()[:, :4]
    assert np.linalg.svdvals(overlap).min() > 0.95


@pytest.mark.parametrize(
    "saved",
    [
        text(cosines()),
        text(cosines().T),
        text(cosines(), "  "),
        text(cosines(100, 100)[:, :99]),
        text(cosines(48, 48).T),
        text(cosines() * 7),
        "\ufeff" + text(cosines(), ";").replace(".", ",").replace("\n", "\r\n"),
        text(cosines(), "\t").replace(".", ","),
        "Our basis, 2024\n\nmode 1,mode 2,mode 3,mode 4,mode 5,mode 6\n" + text(cosines()) + ",,,,,\n\n",
        "a6,a5,a4,a3,a2,a1,note\n" + text(cosines()[:, ::-1]).replace("\n", ",ours\n") + "Made on 2.5.2024",
        ",0,1,2,3,4,5\n" + text(cosines(), before=lambda row: f"{row},"),
        text(cosines().T, before=lambda row: f"mode{row},"),
    ],
    ids=lambda saved: saved[:12],
)
def test_a_basis_as_people_save_it(tmp_path, saved):
    (tmp_path / "basis.csv").write_bytes(saved.encode())
    assert read_eigenworms(tmp_path / "basis.csv") == pytest.approx(cosines(), abs=2e-3)


def test_a_matlab_basis_of_four_modes_leaves_the_other_two_empty(tmp_path):
    savemat(tmp_path / "basis.mat", {"modes": cosines()[:, 3::-1]})
    features = features_of(
        write_wcon(tmp_path / "a.wcon", steady(30, 170)), eigenworms=tmp_path / "basis.mat"
    )
    # Two waves along the body are the fourth cosine, which this basis puts first.
    assert features["eigenworm_1_rad_p90"] == pytest.approx(0.7 * np.sqrt(24), rel=0.03)
    assert np.isnan(features["eigenworm_5_rad_mean"])


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        ("a.csv", "", "no table of numbers"),
        ("a.csv", text(cosines()) + "0.5,0.1\n", "line 49 does not hold 6 numbers"),
        ("a.csv", text(cosines()).replace("0.204015", "NaN", 1), "none may be missing"),
        (
            "a.csv",
            text(cosines()[:20]) + "a,b,c,d,e,f\n" + text(cosines()[21:]),
            "line 21 does not hold 6",
        ),
        ("a.csv", text(cosines()[:, [0, 0, 1]]), "right angles"),
        ("a.csv", text(cosines()).replace("\n0.", "\n#DIV/0!", 1), "line 2 does not hold 6"),
        ("a.csv", text(cosines()[:6]), "at least 10 angles"),
        ("a.mat", "not MATLAB's", "Cannot read"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_basis_is_refused_with_its_cause(tmp_path, name, saved, cause):
    (tmp_path / name).write_text(saved)
    with pytest.raises(InputError, match=cause):
        read_eigenworms(tmp_path / name)


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["0.5", "-1", "1e999", "0", "x", ",", ";", " ", "\n", "\n.25"]), max_size=60))
def test_any_text_gives_a_basis_or_a_message(tmp_path, pieces):
    (tmp_path / "a.csv").write_text("".join(pieces))
    try:
        assert np.linalg.norm(read_eigenworms(tmp_path / "a.csv")[:, 0]) == pytest.approx(1)
    except InputError as error:
        assert "a.csv" in str(error)  # noqa: PT017
