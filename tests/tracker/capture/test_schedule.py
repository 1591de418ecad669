import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.camera import CameraInfo
from drivers.errors import InputError
from tracker.capture.schedule import Schedule
from tracker.settings.plan import Plan


def schedule(fps, rate_hz, duration_s):
    return Schedule(Plan(rate_hz=rate_hz, duration_s=duration_s), CameraInfo("Camera", 8, 8, 8, fps, 0.005))


def run(schedule, times_s):
    saved_s, missed = [], 0
    for time_s in times_s:
        if not schedule.is_over:
            is_saved, missed_before = schedule.offer(time_s, 0)
            saved_s += [time_s] * is_saved
            missed += missed_before
    return np.array(saved_s), missed


@given(st.floats(5.2, 120), st.floats(0.2, 5), st.floats(0, 1e6))
def test_each_tick_gets_its_nearest_frame_and_nothing_drifts(fps, rate_hz, start_s):
    planned = schedule(fps, rate_hz, 30)
    saved_s, missed = run(planned, (start_s + np.arange(31 * fps) / fps).tolist())
    assert (len(saved_s), missed) == (planned.planned_frames, 0)
    assert np.abs(saved_s - start_s - np.arange(len(saved_s)) / rate_hz).max() <= 0.5 / fps + 1e-6


@given(st.floats(2, 120), st.sampled_from([0.5, 1, 2]))
def test_every_saved_exposure_is_announced_beforehand(fps, rate_hz):
    planned = schedule(fps, rate_hz, 20)
    planned.offer(0, 0)
    for index in range(1, int(9 * fps)):
        start_s, end_s = planned.next_exposure(index / fps - 0.001)
        if planned.offer(index / fps, 0)[0]:
            assert start_s < index / fps - 0.0025 < index / fps + 0.0025 < end_s


def test_ticks_in_a_gap_are_counted():
    saved_s, missed = run(schedule(10, 2, 5), [index / 10 for index in range(60) if not 12 <= index < 30])
    assert saved_s.tolist() == [0, 0.5, 1, 3, 3.5, 4, 4.5]
    assert missed == 3


def test_a_camera_a_little_slower_than_the_rate_drops_nothing():
    saved_s, missed = run(schedule(99.5, 100, 10), (np.arange(2000) / 99.5).tolist())
    assert (len(saved_s), missed) == (995, 0)


def test_a_camera_faster_than_it_says_still_records_for_the_whole_time():
    saved_s, missed = run(schedule(30, 30, 300), (np.arange(40_000) / 100).tolist())
    assert (len(saved_s), missed) == (9000, 0)
    assert saved_s[-1] == pytest.approx(300, abs=0.1)


@pytest.mark.parametrize(("rate_hz", "count"), [(None, 85), (6, 29)])
def test_footage_of_varying_rate_is_cut_by_time(rate_hz, count):
    times_s = [*np.arange(0, 4, 0.05), *np.arange(4, 20, 0.4)]
    footage = CameraInfo("Clip", 8, 8, 8, 6, 0, len(times_s))
    saved_s, missed = run(Schedule(Plan(rate_hz=rate_hz, duration_s=6), footage, is_live=False), times_s)
    assert (len(saved_s), missed) == (count, 0)
    assert saved_s[-1] == pytest.approx(5.6)


def test_a_rate_above_the_camera_s_is_refused():
    with pytest.raises(InputError, match="Cannot save 20 frames/s: Camera gives 10"):
        schedule(10, 20, 5)


def test_a_camera_much_slower_than_it_says_has_its_shortfall_counted():
    saved_s, missed = run(schedule(100, 100, 10), (np.arange(2000) / 80).tolist())
    assert (len(saved_s), missed) == (800, 200)
