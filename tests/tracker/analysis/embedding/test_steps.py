import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.analysis.embedding.inputs.steps import Poses, period_s, steps_of


def turning(time_s):
    """Pose vectors that go round a circle, and an axis that wraps again and again."""
    pose = np.zeros((len(time_s), 64), np.float32)
    pose[:, 0], pose[:, 1] = np.cos(time_s), np.sin(time_s)
    return pose, (0.9 * time_s + np.pi / 2) % np.pi - np.pi / 2


@pytest.mark.parametrize("rate_hz", [1.9, 2, 2.5, 3, 5, 15, 29.97])
def test_any_rate_gives_the_same_sequences_with_no_wrap(rate_hz):
    time_s = np.arange(0, 20, 1 / rate_hz)
    steps = steps_of(time_s, np.ones(len(time_s), bool), 0.5)
    frames = steps.frames
    made = Poses(*turning(time_s[frames]), steps.among(frames)).sequences(steps.windows(overlap=False))
    due_s = np.arange(36).reshape(3, 12) / 2
    assert made[..., 0] == pytest.approx(np.cos(due_s), abs=0.051)
    assert made[..., -1] - made[:, :1, -1] == pytest.approx(0.9 * (due_s - due_s[:, :1]), abs=0.1)


@pytest.mark.parametrize("camera_hz", [3, 5, 7, 9])
def test_two_frames_a_second_from_a_camera_at_an_odd_rate_are_not_too_slow(camera_hz):
    time_s = np.ceil(np.arange(40) / 2 * camera_hz) / camera_hz
    assert period_s(time_s) == pytest.approx(0.5)
    assert len(steps_of(time_s, np.ones(40, bool), 0.5).sequence_frames) == 3


def test_jittered_frames_are_taken_as_they_are():
    time_s = np.arange(24) / 2 + np.random.default_rng(0).uniform(0, 1 / 30, 24)
    assert steps_of(time_s, np.ones(24, bool), 0.5).sequence_frames.ravel().tolist() == list(range(24))
    assert not (steps_of(time_s, np.ones(24, bool), 0.5).position % 1).any()


@given(st.sets(st.integers(0, 99), max_size=8), st.sets(st.integers(0, 99), max_size=8))
def test_sequences_fill_each_unbroken_stretch_and_span_no_gap(dropped, lost):
    saved = np.array(sorted(set(range(100)) - dropped))
    steps = steps_of(saved / 2, ~np.isin(saved, list(lost)), 0.5)
    stretches = "".join(" " if number in dropped | lost else "x" for number in range(100)).split()
    assert len(steps.sequence_frames) == sum(len(stretch) // 12 for stretch in stretches)
    assert len(steps.windows(overlap=True)) == sum(max(len(stretch) - 11, 0) for stretch in stretches)
    assert (np.diff(saved[steps.sequence_frames]) == 1).all()
    assert not lost & set(saved[steps.sequence_frames].ravel())


def test_leaving_steps_out_makes_a_gap():
    steps = steps_of(np.arange(40) / 2, np.ones(40, bool), 0.5).only(np.arange(40) != 14)
    assert steps.sequence_frames[:, 0].tolist() == [0, 15, 27]


@pytest.mark.parametrize("rate_hz", [1, 1.5])
def test_frames_too_far_apart_give_poses_but_no_sequence(rate_hz):
    steps = steps_of(np.arange(60) / rate_hz, np.ones(60, bool), 0.5)
    assert (len(steps.frames), len(steps.sequence_frames)) == (60, 0)
