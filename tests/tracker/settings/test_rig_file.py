from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from drivers.errors import InputError
from drivers.geometry import Vector
from tracker.settings.calibration import Calibration
from tracker.settings.plan import Experiment
from tracker.settings.rig_file import load_rig, save_calibration

RIG = """\
# The scope by the window
[camera]
driver = "pylon"
exposure_ms = 5

[stage]
driver = "smc1n"  # two indexers
port = "COM4"
um_per_step = 0.2
x_range_um = [-20000, 20000]
y_range_um = [-10000, 20000]

[calibration]  # measured in May
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "mikroskop å.toml"
        path.write_bytes(text.encode(encoding))
        return load_rig(path)

    return load


def test_a_clean_file(load):
    rig = load(RIG)
    assert (rig.stage.port, rig.stage.y_range_um, rig.camera.exposure_ms) == ("COM4", (-10000, 20000), 5)
    assert rig.calibration is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("# The", "\ufeff# The"),
        ("COM4", " Com4"),
        ("COM4", "com 4:"),
        ("smc1n", "SMC-1N"),
        ("[stage]", "[Stage]"),
        ("port", "PORT"),
        ("0.2", '"0.2"'),
        ("\n", " \t\n\n"),
    ],
)
def test_files_as_people_type_them(load, old, new):
    assert load(RIG.replace(old, new)) == load(RIG)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("exposure_ms", "exposure", r"\[camera\] exposure is not a setting. Did you mean exposure_ms\?"),
        ("um_per_step", "um_per_stp", "Did you mean um_per_step"),
        ("[stage]", "[stages]", "Did you mean stage"),
        ("exposure_ms = 5", "baud = 9600", r"belongs under \[stage\]"),
        ("um_per_step = 0.2", "", "needs um_per_step"),
        ('driver = "pylon"', "", r"\[camera\] driver is missing"),
        ("pylon", "basler", "'pylon', 'gentl'"),
        ("0.2", "0,2", "line 9, `um_per_step = 0,2`"),
        ("0.2", "nan", "um_per_step cannot be nan"),
        ("0.2", "0", "um_per_step cannot be 0"),
        ("0.2", "true", "um_per_step cannot be true"),
        ("[-10000, 20000]", "[20000, -10000]", "lower end first"),
        ("[-10000, 20000]", "[20000]", "wrong number of values"),
        ("= 5", "= 5\nEXPOSURE_MS = 6", "given twice"),
        ("= 5", '= 5\ncti = "C:\\Program Files\\a.cti"', "single quotes"),
        ("= 5", '= 5\ncti = "C:\\tools\\new.cti"', "single quotes"),
        ("= 5", "= " + "[" * 5000, "toml"),
    ],
)
def test_mistakes_are_named(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(RIG.replace(old, new))


def test_a_rig_file_in_use_is_left_alone_and_its_draft_lies_in_its_own_folder(tmp_path, monkeypatch):
    """A draft from a private folder would keep that folder's access rights on Windows."""
    drafts = []

    def refuse(draft, target):
        drafts.append(draft)
        raise PermissionError(13, "Access is denied")

    (path := tmp_path / "rig.toml").write_text(RIG)
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(InputError, match=r"(?s)Access is denied.*um_per_px = 3"):
        save_calibration(path, Calibration(um_per_px=3))
    assert (drafts[0].parent, list(tmp_path.iterdir()), path.read_text()) == (tmp_path, [path], RIG)


def test_other_encodings_are_named(load):
    with pytest.raises(InputError, match="not UTF-8"):
        load(RIG, "utf-16")


def test_a_producer_is_looked_for_beside_the_rig_file(load, tmp_path):
    assert load("[camera]\ndriver = 'gentl'\ncti = 'maker.cti'").camera.cti == tmp_path / "maker.cti"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(RIG)), st.integers(0, 12), st.text(max_size=6))
def test_any_slip_gives_a_rig_or_a_message(load, start, length, typed):
    try:
        rig = load(RIG[:start] + typed + RIG[start + length :])
    except InputError as error:
        assert "mikroskop å.toml" in str(error)  # noqa: PT017
    else:
        assert rig.stage is None or rig.stage.um_per_step > 0


@pytest.mark.parametrize(
    "text", [RIG, RIG.replace("[calibration]", "[Calibration]"), RIG.replace("[calibration]", "")]
)
def test_a_calibration_is_saved_among_the_user_s_comments(tmp_path, text):
    path = tmp_path / "rig.toml"
    path.write_text(text)
    for um_per_px in (1.5, 3.2):
        calibration = Calibration(um_per_px=um_per_px, rotation_deg=-4, mirrored=True, backlash_um=(5, 6))
        save_calibration(path, calibration)
        assert load_rig(path).calibration == calibration
    assert path.read_text().startswith(text.rstrip())
    assert list(tmp_path.iterdir()) == [path]


@given(st.floats(0.1, 50), st.floats(-180, 180), st.booleans(), st.floats(-500, 500), st.floats(-500, 500))
def test_a_calibration_keeps_lengths_and_only_a_mirror_changes_handedness(um_per_px, angle, mirrored, x, y):
    calibration = Calibration(um_per_px=um_per_px, rotation_deg=angle, mirrored=mirrored)
    assert abs(calibration.to_um(Vector(x, y))) == pytest.approx(um_per_px * abs(Vector(x, y)))
    right, down = calibration.to_um(Vector(1, 0)), calibration.to_um(Vector(0, 1))
    assert (right.x * down.y < right.y * down.x) == mirrored


@given(st.text(max_size=200), st.text(max_size=200))
def test_file_names_are_safe_and_never_repeat(strain, worm_id):
    experiment = Experiment(strain=strain, worm_id=worm_id)
    name = experiment.file_name()
    assert Path(name).name == name != experiment.file_name()
    assert not set(name) & set('<>:"/\\|?* ')
    assert name[0] not in ".-"
    assert len(name.encode()) < 255
