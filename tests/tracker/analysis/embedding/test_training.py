import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

import safetensors.torch
import torch

from drivers.errors import InputError
from tests.tracker.analysis.embedding.drawing import damage_a_crop, write_recording
from tracker.analysis.embedding.api import train_embedding
from tracker.analysis.embedding.networks import tensor_files
from tracker.analysis.embedding.networks.model import model_from
from tracker.analysis.embedding.networks.model_file import KIND, read_model
from tracker.analysis.embedding.training import fitting, presets, stages, store


def stop_at(*place):
    def on_progress(stage, done, total):
        if (stage, done) == place:
            raise KeyboardInterrupt

    return on_progress


def test_a_training_that_is_stopped_at_each_stage_ends_the_same(model, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "SAVE_EVERY_S", 0)
    monkeypatch.setattr(store, "version", lambda _: "an earlier one")
    call = model.with_name("a.h5"), tmp_path / "model", "small", 4
    stops = (
        ("Reading frames", 0),
        ("Learning poses", 2),
        ("Encoding poses", 16),
        ("Learning behaviour", 3),
    )
    for place in stops:
        with pytest.raises(KeyboardInterrupt):
            train_embedding(*call, on_progress=stop_at(*place))
        assert not (tmp_path / "model").exists()
    (tmp_path / "model.unfinished" / "draft").write_bytes(b"as a kill leaves it")
    with pytest.raises(InputError, match="other recordings or options"):
        train_embedding(*call, seed=1)
    monkeypatch.undo()
    heard, chance = [], torch.get_rng_state()
    train_embedding(*call, on_progress=lambda *news: heard.append(news))
    assert heard == [("Encoding poses", 16, 16), ("Learning behaviour", 4, 4)]
    assert (tmp_path / "model").read_bytes() == model.read_bytes()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert torch.equal(torch.get_rng_state(), chance)


def test_a_file_that_windows_will_not_let_go_costs_neither_the_training_nor_the_model(
    model, tmp_path, monkeypatch
):
    def refusing_once(act, name):
        refusals = [PermissionError(13, "Access is denied")]

        def refusing(*paths, **options):
            if paths[-1].name == name and refusals:
                raise refusals.pop()
            return act(*paths, **options)

        return refusing

    monkeypatch.setattr(fitting, "SAVE_EVERY_S", 0)
    monkeypatch.setattr(Path, "replace", refusing_once(Path.replace, "pose.safetensors"))
    monkeypatch.setattr(Path, "unlink", refusing_once(Path.unlink, "index.safetensors"))
    out = train_embedding(model.with_name("a.h5"), tmp_path / "model", "small", 4).out
    assert out.read_bytes() == model.read_bytes()


def test_another_seed_gives_another_model(model, tmp_path):
    other = train_embedding(model.with_name("a.h5"), tmp_path / "model", "small", 4, seed=1).out
    one, another = (read_model(path).weights["behaviour.widen.weight"] for path in (model, other))
    assert not np.array_equal(one, another)


def test_nothing_is_overwritten_or_trained_twice_at_once(model, tmp_path):
    source, out = model.with_name("a.h5"), tmp_path / "model"
    with pytest.raises(InputError, match="never overwritten"):
        train_embedding(source, model)

    def meanwhile(stage, done, total):
        if stage == "Learning behaviour":
            with pytest.raises(InputError, match="Another training"):
                train_embedding(source, out, "small", 1)
            out.write_text("mine")

    with pytest.raises(InputError, match="never overwritten"):
        train_embedding(source, out, "small", 1, on_progress=meanwhile)
    assert out.read_text() == "mine"
    assert train_embedding(source, out.rename(tmp_path / "mine").with_name("model"), "small", 1).frames == 16


def test_mixed_rates_train_together_and_bad_files_are_named(tmp_path):
    for name, rate_hz in {"usual": 2, "odd": 3, "fast": 10, "also": 2, "slow": 0.5}.items():
        write_recording(tmp_path / f"{name}.h5", 6, rate_hz)
    damage_a_crop(write_recording(tmp_path / "damaged.h5"))
    shutil.copy(tmp_path / "usual.h5", tmp_path / "usual_copy.h5")
    (tmp_path / "junk.h5").write_text("junk")
    done = train_embedding(tmp_path, tmp_path / "model", "small", 1)
    assert (done.time_step_s, done.recordings, done.sequences) == (0.5, 5, 4)
    assert {path.stem for path in done.fates.failed} == {"damaged", "junk"}
    assert "copy of" in done.fates.left_out[tmp_path / "usual_copy.h5"]
    assert "2 s apart" in done.fates.without_behaviour[tmp_path / "slow.h5"]


def test_slow_recordings_set_the_model_s_time_step(tmp_path):
    train_embedding(write_recording(tmp_path / "a.h5", 12, 1), tmp_path / "model", "small", 1)
    assert read_model(tmp_path / "model").facts.time_step_s == 1


def test_whole_animals_are_held_out(tmp_path, monkeypatch):
    for animal in range(5):
        for day, strain in enumerate(["N2", "n2 "]):
            write_recording(tmp_path / f"{animal}-{day}.h5", 6, strain=strain, worm_id=f"w{animal}")
    seen, learn_poses = set(), stages.Stages.learn_poses

    def watched(self, rows):
        seen.update(self.store.recording[rows])
        learn_poses(self, rows)

    monkeypatch.setattr(stages.Stages, "learn_poses", watched)
    done = train_embedding(tmp_path, tmp_path / "model", "small", 1)
    [(_, worm_id)] = done.held_out
    assert set(range(10)) - seen == {2 * int(worm_id[1]), 2 * int(worm_id[1]) + 1}
    assert (done.frames, done.sequences) == (96, 8)
    assert done.error_ratio > 0


def test_frames_and_steps_are_bounded_however_much_there_is(tmp_path, monkeypatch):
    pose, behaviour = (presets.Schedule(80, 8, 1e-3, most_steps=2),) * 2
    monkeypatch.setitem(
        presets.PRESETS, "small", replace(presets.SMALL, most_steps_read=60, pose=pose, behaviour=behaviour)
    )
    totals = {}
    source = write_recording(tmp_path / "a.h5", 90)
    train_embedding(
        source, tmp_path / "model", "small", on_progress=lambda stage, _, n: totals.update({stage: n})
    )
    assert list(totals.values()) == [40, 60, 2, 60, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "never shows the worm for 12 steps"),
        ({"time_step_s": 0.1}, "0.5 s apart"),
        ({"time_step_s": float("nan")}, "--time-step must"),
        ({"epochs": 0}, "--epochs must"),
        ({"preset": "huge"}, "no preset"),
        ({"seed": -1}, "--seed must"),
        ({"jobs": 0}, "--jobs must"),
    ],
)
def test_what_cannot_be_trained_is_refused_and_leaves_nothing(tmp_path, options, message):
    source = write_recording(tmp_path / "a.h5", crops={8: None})
    with pytest.raises(InputError, match=message):
        train_embedding(source, tmp_path / "model", **options)
    assert list(tmp_path.iterdir()) == [source]


def test_a_model_that_is_damaged_foreign_or_too_new_is_named_as_such(model, tmp_path):
    whole, weights = model.read_bytes(), {"weight": torch.zeros(3)}
    tensor_files.write_tensors(
        tmp_path / "other networks", KIND, {"weight": np.zeros(3)}, read_model(model).facts.model_dump()
    )
    torch.save(weights, tmp_path / "pickle")
    newer = {"wormtrack": json.dumps({"kind": KIND, "version": 2})}
    cases = [
        (b"", "not a wormtrack embedding model"),
        (whole[:-100], "cut short"),
        (whole[:-100] + bytes(np.frombuffer(whole[-100:], np.uint8) ^ 1), "checksum"),
        (whole.replace(b'time_step_s\\": 0.5', b'time_step_s\\": 0.2'), "checksum"),
        (model.with_name("a.h5").read_bytes(), "not a wormtrack embedding model"),
        ((tmp_path / "pickle").read_bytes(), "not a wormtrack embedding model"),
        (safetensors.torch.save(weights), "not a wormtrack embedding model"),
        (safetensors.torch.save(weights, newer), "Update wormtrack"),
        ((tmp_path / "other networks").read_bytes(), "does not hold the networks"),
    ]
    for number, (content, message) in enumerate(cases):
        (tmp_path / str(number)).write_bytes(content)
        with pytest.raises(InputError, match=message):
            model_from(read_model(tmp_path / str(number)))
