"""Simulated strains, ages and replayed postures."""

import numpy as np
import pytest

import tracker
from drivers.errors import InputError
from hardware_sim.animal.replay import ReplayedWorm, read_postures
from hardware_sim.animal.worm import Worm
from hardware_sim.settings import SimSettings, WormTraits
from tracker.settings.age import days_of

PLAIN = WormTraits(reversals_per_min=0, pauses_per_min=0, coils_per_min=0, escapes_per_min=0, nose_swing=0)


def angles_of(midlines):
    return np.angle(np.diff(midlines, axis=-1))


def test_with_no_strain_and_age_the_worm_is_as_set():
    assert SimSettings(seed=5).animal().model_dump() == WormTraits().model_dump()


def test_strains_differ_in_the_published_directions_and_their_animals_overlap():
    def animals(strain, trait):
        return np.array(
            [getattr(SimSettings(strain=strain, seed=seed).animal(), trait) for seed in range(100)]
        )

    speeds = {strain: animals(strain, "speed_um_per_s") for strain in ("goa-1", "N2", "unc-29", "nic-1")}
    assert (np.diff([np.median(values) for values in speeds.values()]) < 0).all()
    assert speeds["unc-29"].max() > speeds["N2"].min()
    assert animals("egl-19", "length_um").mean() / animals("N2", "length_um").mean() == pytest.approx(
        1.12, abs=0.02
    )
    assert animals("unc-2", "bend_rad").mean() > animals("N2", "bend_rad").mean()


def test_an_animal_grows_and_slows_with_age():
    young, old = (SimSettings(strain="N2", seed=2, age_days=days).animal() for days in (1, 10))
    assert old.speed_um_per_s == pytest.approx(young.speed_um_per_s / 2)
    assert old.length_um / young.length_um == pytest.approx(1.14, abs=0.01)


@pytest.mark.parametrize(
    ("age", "days"),
    [
        ("day 3 adult", 3),
        ("D12", 12),
        ("2,5 days", 2.5),
        ("7", 7),
        ("Day-1", 1),
        ("L4", None),
        ("48 h", None),
    ],
)
def test_ages_are_read_as_typed(age, days):
    assert days_of(age) == days


@pytest.mark.parametrize(("typed", "played"), [("UNC-2(mu74)", "unc-2"), ("my mutant", None)])
def test_the_simulator_plays_the_strain_and_age_that_were_typed(tmp_path, typed, played):
    tracker.record(sim=True, fast=True, fps=2, duration=1, strain=typed, age="day 4", out=tmp_path / "a.h5")
    with tracker.open_recording(tmp_path / "a.h5") as recording:
        assert recording.metadata["experiment"]["strain"] == typed
        assert (recording.metadata["simulator"]["strain"], recording.metadata["simulator"]["age_days"]) == (
            played,
            4,
        )


def test_replayed_postures_crawl_nearly_as_far_as_the_worm_that_made_them():
    worm = Worm(PLAIN, seed=1)
    midlines = np.array([worm.midline_um(time_s) for time_s in np.arange(301) / 15])
    replayed = ReplayedWorm(angles_of(midlines), 15, worm.length_um, worm.width_um, seed=0)
    first, last = replayed.midline_um(0), replayed.midline_um(20)
    assert abs((last - first).mean()) / abs((midlines[-1] - midlines[0]).mean()) == pytest.approx(
        0.92, abs=0.07
    )
    bends = [np.angle(np.exp(1j * np.diff(angles_of(line)))) for line in (last, midlines[-1])]
    assert bends[0] == pytest.approx(bends[1], abs=1e-6)
    assert np.array_equal(replayed.midline_um(99), last)
    replayed.midline_um(10)
    assert replayed.bout.name == "forward"


def test_a_rig_file_replays_postures_that_lie_beside_it(tmp_path):
    np.save(tmp_path / "wave.npy", 0.7 * np.sin(np.linspace(0, 9, 48) - np.arange(300)[:, None] / 15))
    rig = '[camera]\ndriver = "sim"\n[stage]\ndriver = "sim"\n[simulator]\nreplay = "wave.npy"\n'
    (tmp_path / "rig.toml").write_text(rig)
    summary = tracker.record(rig=tmp_path / "rig.toml", fast=True, fps=2, duration=8, out=tmp_path / "a.h5")
    with tracker.open_recording(summary.path) as recording:
        path_um = recording.column("x_um") + 1j * recording.column("y_um")
    assert summary.found == 16
    assert 1000 < abs(path_um[-1] - path_um[0]) < 1800


@pytest.mark.parametrize(
    ("array", "message"),
    [(np.zeros(48), "2 or more frames"), (np.full((9, 48), np.nan), "gaps"), (None, "Cannot read")],
)
def test_postures_that_cannot_be_replayed_are_refused(tmp_path, array, message):
    np.save(tmp_path / "bad.npy", array)
    with pytest.raises(InputError, match=message):
        read_postures(tmp_path / "bad.npy")
