import numpy as np
import pytest

from tests.tracker.bench.recordings import without_worm, write_recording
from tracker import open_recording
from tracker.bench.quality import Grade, judge_quality
from tracker.bench.review.playback import Playback
from tracker.recording.schema import Ending, Event


def flagged(flag, count):
    return {number: {flag: True} for number in range(count)}


@pytest.mark.parametrize(
    ("trouble", "grade", "words"),
    [
        ({}, Grade.GOOD, "Worm found in 100.0%"),
        ({"changes": without_worm([5, 6])}, Grade.GOOD, "Longest gap 1.0 s"),
        ({"changes": without_worm(range(0, 100, 20))}, Grade.DOUBTFUL, "Worm found in 95.0%"),
        ({"changes": without_worm(range(70, 100))}, Grade.POOR, "Longest gap 15.0 s"),
        ({"changes": {9: {"dropped_before": 6}}, "dropped": 6}, Grade.DOUBTFUL, "Longest gap 3.0 s"),
        ({"dropped": 30}, Grade.POOR, "Longest gap 15.0 s"),
        ({"changes": flagged("touches_edge", 20)}, Grade.POOR, "edge in 20.0%"),
        ({"changes": flagged("touches_other", 5)}, Grade.DOUBTFUL, "another worm in 5 of 100"),
        ({"changes": flagged("maybe_other_animal", 1)}, Grade.DOUBTFUL, "changed to another worm"),
        ({"events": [Event(1, "stall", "", True)]}, Grade.DOUBTFUL, "stall"),
        ({"ending": Ending.STOPPED}, Grade.DOUBTFUL, "Ended early"),
        ({"ending": Ending.INTERRUPTED}, Grade.POOR, "Interrupted"),
        ({"frames": 0}, Grade.POOR, "Worm found in 0.0%"),
    ],
)
def test_the_verdict_gives_its_reason(tmp_path, trouble, grade, words):
    with open_recording(write_recording(tmp_path / "a.h5", **trouble)) as recording:
        quality = judge_quality(recording)
    assert quality.grade is grade
    assert any(words in finding.text and finding.grade is grade for finding in quality.findings)


def test_speed_is_right_and_unknown_across_a_gap(tmp_path):
    playback = Playback(write_recording(tmp_path / "a.h5", changes=without_worm([50])))
    playback.close()
    assert np.flatnonzero(np.isnan(playback.speed)).tolist() == [0, 50, 52]
    assert playback.speed[np.isfinite(playback.speed)] == pytest.approx(200, rel=0.001)
    assert [playback.frame_at(time_s) for time_s in (-1, 0.9, 1, 1e6)] == [0, 1, 2, 99]


def test_with_no_scale_playback_stays_in_pixels(tmp_path):
    playback = Playback(write_recording(tmp_path / "a.h5", calibration=None))
    playback.close()
    assert (playback.unit, playback.speed[10]) == ("px", 2)
