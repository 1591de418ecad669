import base64
import json
import re

import cv2
import h5py
import numpy as np
import pandas as pd
import pytest

pytest.importorskip("torch")

import tracker
from drivers.errors import InputError
from tests.tracker.analysis.embedding.drawing import crop_of, damage_a_crop, write_recording
from tracker.analysis.embedding.api import apply_embedding
from tracker.analysis.embedding.inputs import reading
from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.strays import with_strays_marked
from tracker.analysis.embedding.inputs.survey import surveys_of
from tracker.analysis.embedding.inputs.workers import Workers
from tracker.analysis.embedding.report import sample
from tracker.analysis.embedding.report.umap import umap
from tracker.analysis.features.cleaning.scales import WRONG_CALIBRATION
from tracker.analysis.tables.reading import read_table
from tracker.recording.schema import POSITIONS_WITHDRAWN, Event

HOSTILE = "=</script><img src=x onerror=alert(1)>"


def vectors_in(folder):
    with h5py.File(folder / "embeddings.h5") as file:
        vectors = {name: item[:] for name, item in file.items() if name != "recordings"}
        return vectors | {name: item.asstr()[:].tolist() for name, item in file["recordings"].items()}


def report_in(folder):
    page = (folder / "report.html").read_text("utf-8")
    return json.loads(re.search(r'id="content">(.*?)</script>', page)[1])["data"]


def test_every_frame_with_a_worm_gets_a_pose_and_sequences_stop_at_gaps(model, tmp_path):
    odd = {
        1: crop_of(curl_rad=8)[0],
        2: crop_of()[0][:50],  # cut off
        3: np.full((40, 40), 200, np.uint8),
        4: np.zeros((1, 2), np.uint8),
        14: None,
    }
    sources = write_recording(tmp_path / "a.h5", 15, crops=odd), write_recording(tmp_path / "b.h5", 6, 6)
    done = apply_embedding(model, sources, tmp_path / "out")
    made = vectors_in(tmp_path / "out")
    assert (done.recordings, done.poses, done.behaviours) == (2, 65, 3)
    assert made["pose_frame"].tolist() == [*range(14), *range(15, 30), *range(36)]
    assert made["pose_recording"].tolist() == [0] * 29 + [1] * 36
    assert np.linalg.norm(made["pose"], axis=1) == pytest.approx(np.ones(65))
    assert made["behaviour_frames"].tolist() == [[*range(12)], [*range(15, 27)], [*range(0, 36, 3)]]
    assert (made["behaviour"].shape, made["behaviour_time_s"].tolist()) == ((3, 128), [0, 7.5, 0])
    assert made["file"] == list(map(str, sources))


def test_neither_the_rate_nor_the_cutting_into_pieces_changes_the_vectors(model, tmp_path, monkeypatch):
    source = write_recording(tmp_path / "a.h5", 12)
    apply_embedding(model, source, tmp_path / "whole")
    monkeypatch.setattr(reading, "PIECE_FRAMES", 10)
    apply_embedding(model, [source, write_recording(tmp_path / "b.h5", 12, 4)], tmp_path / "cut")
    whole, cut = vectors_in(tmp_path / "whole"), vectors_in(tmp_path / "cut")
    assert cut["pose"][:24] == pytest.approx(whole["pose"], abs=1e-5)
    distances = np.linalg.norm(cut["behaviour"][2:, None] - whole["behaviour"], axis=2)
    assert distances.diagonal().max() < 0.3 * distances[0, 1]


def test_bad_files_are_named_and_the_rest_make_a_table_that_phenotype_reads(model, tmp_path):
    for number in range(4):
        write_recording(tmp_path / f"{number}.h5", 12 + number, strain=["N2", HOSTILE][number % 2])
    write_recording(tmp_path / "slow.h5", 12, 1)
    write_recording(tmp_path / "empty.h5", 1, crops={0: None, 1: None})
    damage_a_crop(write_recording(tmp_path / "2b.h5"))
    h5py.File(tmp_path / "other.h5", "w").close()
    fates = apply_embedding(model, tmp_path, tmp_path / "out").fates
    assert list(fates.failed) == [tmp_path / "2b.h5"]
    assert list(fates.left_out.values()) == ["no worm was found in it", "it is not a recording"]
    assert fates.without_behaviour == {
        tmp_path / "slow.h5": "its frames are 1 s apart, and the model's time step is 0.5 s"
    }
    table, made = read_table(tmp_path / "out" / "embeddings.csv"), vectors_in(tmp_path / "out")
    assert made["worm_id"] == ["0", "1", "2", "3", "slow"]
    assert table.values.shape == (5, 2 * (64 + 128))
    assert table.values[3, :64] == pytest.approx(made["pose"][made["pose_recording"] == 3].mean(0), abs=1e-5)
    assert np.isnan(table.values[4, 128:]).all()
    assert report_in(tmp_path / "out")["recordings"][1]["strain"] == HOSTILE
    assert HOSTILE not in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_the_report_samples_colours_and_links_an_animal_s_days(model, tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "MOST_POSES", 30)
    details = {"strain": "N2", "worm": "w1", "age": "D10"}
    tracker.record(sim=True, fast=True, fps=2, duration=6, out=tmp_path / "a.h5", **details)
    write_recording(tmp_path / "b.h5", 20, strain="n2", worm_id="w1", age="day 2 adult")
    write_recording(tmp_path / "c.h5", 2, worm_id="w2", age="day 3")
    fates = apply_embedding(model, tmp_path, tmp_path / "out").fates
    assert list(fates.without_colours) == [tmp_path / "b.h5", tmp_path / "c.h5"]
    assert "no scale" in fates.without_colours[tmp_path / "b.h5"]
    maps = report_in(tmp_path / "out")["maps"]
    owners, amplitudes_um = np.array(maps["pose"]["recording"]), np.array(maps["pose"]["measures"][0], float)
    assert np.bincount(owners).tolist() == [12, 14, 4]
    assert 50 < np.nanmedian(amplitudes_um[owners == 0]) < 500
    assert np.isnan(amplitudes_um[owners > 0]).all()
    assert 1 < np.nanmax(np.array(maps["pose"]["measures"][1:5], float)[:, owners == 1]) < 6
    [life] = maps["pose"]["lives"]
    assert (life["worm_id"], life["days"]) == ("w1", [2, 10])
    assert life["places"][1] == pytest.approx(np.mean(maps["pose"]["places"][:12], axis=0), abs=0.002)
    first, sixth, twelfth = maps["behaviour"]["pictures"][0]
    assert [first, sixth, twelfth] == [maps["pose"]["pictures"][frame][0] for frame in (0, 5, 11)]
    picture = cv2.imdecode(np.frombuffer(base64.b64decode(first), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert 300 < (picture < 180).sum() < 1200


def test_another_animal_is_marked_and_changes_nothing_in_the_row_or_the_report(model, tmp_path):
    larger = {number: crop_of(number, length_px=160, bend_rad=0.2)[0] for number in range(26, 42)}
    larger[26] = np.full((40, 40), 200, np.uint8)  # it cannot be measured
    lost, doubted = {24: None, 25: None}, {"maybe_other_animal": range(24, 42)}
    write_recording(tmp_path / "alone.h5", 12)
    write_recording(tmp_path / "changed.h5", 21, crops=lost | larger, flags=doubted)
    write_recording(tmp_path / "refound.h5", 21, crops=lost, flags=doubted | {"touches_other": [41]})
    fates = apply_embedding(model, tmp_path, tmp_path / "out").fates
    assert fates.with_strays[tmp_path / "changed.h5"].startswith("16 frames with another animal")
    table, made = pd.read_csv(tmp_path / "out" / "embeddings.csv"), vectors_in(tmp_path / "out")
    alone, changed, _ = table.filter(regex="^(pose|behaviour)_").to_numpy()
    assert changed == pytest.approx(alone, abs=1e-4)
    assert table.quality_poses.tolist() == [24, 24, 39]
    assert made["pose_frame"][made["pose_is_stray"]].tolist() == [*range(26, 42), 41]
    assert made["behaviour_is_stray"].tolist() == [False] * 4 + [True] + [False] * 3
    maps = report_in(tmp_path / "out")["maps"]
    assert [np.bincount(one["recording"]).tolist() for one in maps.values()] == [[2, 2, 3], [24, 24, 39]]


def test_a_worm_that_is_never_alone_gets_an_empty_row(model, tmp_path):
    apply_embedding(model, write_recording(tmp_path / "a.h5", 1, flags={"touches_other": [0, 1]}), tmp_path)
    assert np.isnan(pd.read_csv(tmp_path / "embeddings.csv").pose_000_mean).all()
    assert report_in(tmp_path)["maps"] == {}


@pytest.mark.parametrize(
    ("doubted_s", "noticed_s", "strays"), [(0, 1, [0, 1]), (1, 2, [0, 1, 2, 3]), (2.5, 3, [5, 6, 7])]
)
def test_only_the_longer_side_of_a_change_of_zoom_is_kept(tmp_path, doubted_s, noticed_s, strays):
    events = Event(noticed_s, WRONG_CALIBRATION, "", is_fault=True), Event(doubted_s, POSITIONS_WITHDRAWN, "")
    path = write_recording(tmp_path / "a.h5", 4, events=events, calibration={"um_per_px": 3})
    surveys = surveys_of(path, Fates())
    [survey] = with_strays_marked(surveys, Workers(1, lambda *_: None), Fates())
    assert np.flatnonzero(survey.is_stray).tolist() == strays


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(model, tmp_path):
    source = write_recording(tmp_path / "a.h5", 0.5)
    assert apply_embedding(model, source, tmp_path).poses == 1
    assert list(report_in(tmp_path)["maps"]) == ["pose"]
    with pytest.raises(InputError, match="never overwritten"):
        apply_embedding(model, source, tmp_path)
    with pytest.raises(InputError, match=r"None of the files(.|\n)*damaged"):
        apply_embedding(model, damage_a_crop(write_recording(tmp_path / "b.h5")), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_map_keeps_groups_apart_where_principal_components_do_not():
    rng = np.random.default_rng(0)
    groups = np.arange(600) % 20
    places = umap((np.eye(64)[groups] + rng.normal(0, 0.08, (600, 64))).astype(np.float32))
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1:11]
    assert (groups[nearest] == groups[:, None]).mean() > 0.98


def test_a_small_map_keeps_a_ring_whole():
    turns = np.exp(2j * np.pi * np.arange(100) / 100)
    places = umap(np.c_[turns.real, turns.imag, np.zeros((100, 62))].astype(np.float32))
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 0.15 * np.ptp(places, axis=0).max()


@pytest.mark.parametrize("count", [1, 2, 4, 5, 31])
def test_few_or_identical_points_are_placed(count):
    for vectors in (np.ones((count, 64)), np.random.default_rng(0).random((count, 64))):
        places = umap(vectors.astype(np.float32))
        assert places.shape == (count, 3)
        assert np.isfinite(places).all()
