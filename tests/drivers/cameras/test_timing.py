import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.cameras.stream.frame_ids import FrameCounter
from drivers.cameras.stream.timing import ArrivalSmoother, Sequencer
from tests.drivers.cameras.fake_camera import INCOMPLETE, raw


@given(st.integers(0, 65534), st.lists(st.integers(1, 30_000), max_size=20))
def test_gige_ids_are_unwrapped(first, steps):
    counter = FrameCounter()
    ids = np.cumsum([0, *steps]).tolist()
    counted = [counter.count((first + true_id) % 65535 + 1) for true_id in ids]
    assert counted == list(zip(ids, [0] + [step - 1 for step in steps], strict=True))


@pytest.mark.parametrize(
    ("raw_ids", "last"),
    [
        ([65534, 65535, 1], (2, 0)),
        ([65535, 0, 1], (2, 0)),
        ([65535, 65536, 65538], (3, 1)),
        ([5, 6, 6], (1, 0)),
        ([900, 1, 2], (2, 0)),
        ([2**40, 0], (1, 0)),
    ],
    ids=["wrap", "wrap to 0", "wide ids", "repeat", "restart", "wide restart"],
)
def test_ids_at_the_edges(raw_ids, last):
    counter = FrameCounter()
    assert [counter.count(raw_id) for raw_id in raw_ids][-1] == last


def smoothed(arrivals_s, stamps_s):
    smoother = ArrivalSmoother(30)
    return np.array([smoother.earliest_s(*pair) for pair in zip(arrivals_s, stamps_s, strict=True)])


@pytest.mark.parametrize("drift", [-100e-6, 0, 100e-6])
def test_timestamps_remove_the_hosts_jitter_and_stalls_through_drift(drift):
    true_s = 500 + np.arange(18_000) / 30
    delays_s = np.random.default_rng(1).exponential(0.003, true_s.size)
    delays_s[::1000] += 1.5
    delays_s[0] = 0
    arrivals_s = np.maximum.accumulate(true_s + delays_s)
    times_s = smoothed(arrivals_s, 86_400 + true_s * (1 + drift))
    assert np.all(times_s <= arrivals_s)
    assert np.abs(times_s - true_s).max() < 0.001


@pytest.mark.parametrize(("step_s", "settled"), [(-1000, 0), (1000, 0), (-0.02, 190)])
def test_times_recover_from_a_step_in_the_cameras_clock(step_s, settled):
    true_s = np.arange(300) / 30
    times_s = smoothed(true_s, 5000 + true_s + step_s * (np.arange(300) >= 100))
    np.testing.assert_allclose(times_s[settled:], true_s[settled:], atol=1e-6)


def ids_of(raws):
    return [placed[0] for placed in map(Sequencer(10).place, raws) if placed]


STEADY = [raw(index + 1, index / 10, 50 + index / 10) for index in range(20)]


@pytest.mark.parametrize(
    ("raws", "ids"),
    [
        ([raw(7), raw(8), raw(11)], [0, 1, 4]),
        ([raw(7), raw(7), raw(8)], [0, 1]),
        ([raw(7), INCOMPLETE, raw(9)], [0, 2]),
        ([INCOMPLETE, raw(None), INCOMPLETE, INCOMPLETE, raw(None)], [1, 4]),
        ([raw(0), raw(0), raw(0)], [0, 1, 2]),
        ([*STEADY, raw(21, 2.3, 52.3)], [*range(20), 23]),
        ([*STEADY, raw(24, 2.3, 52.3)], [*range(20), 23]),
        ([*STEADY, raw(21, 2.9, 52.0)], range(21)),
        ([*STEADY, raw(21, 2.0, 999)], range(21)),
    ],
    ids=["gap", "repeat", "incomplete", "no ids", "all 0", "time gap", "both gaps", "stall", "clock set"],
)
def test_each_lost_frame_is_counted_once(raws, ids):
    assert ids_of(raws) == list(ids)


def test_times_rise_even_when_arrivals_tie():
    sequencer = Sequencer(10)
    assert sequencer.place(raw(1, 5.0))[1] < sequencer.place(raw(2, 5.0))[1]
