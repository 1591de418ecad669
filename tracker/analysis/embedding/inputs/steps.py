"""Resamples frames of any rate to a model's time step, and cuts them into sequences that hold no gap."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.track import Flags, Reals

WINDOW = 12  # steps in a sequence
VISIBLE = 7  # the rest are masked
SHORTEST_STEP_S, LONGEST_STEP_S = 0.01, 1000
# In steps: a frame this near a step stands for it, and frames further apart than GAP have a gap between.
NEAR, GAP = 0.1, 1.45
SEQUENCES_AT_ONCE = 256

type Rows = NDArray[np.int64]
type Vectors = NDArray[np.float32]


class Steps(NamedTuple):
    position: Reals  # of each step among the frames; 2.25 lies a quarter of the way from frame 2 to frame 3
    run: Rows  # steps with no gap between them have the same number, and the numbers never fall

    @property
    def frames(self) -> Rows:
        """Those that the steps are made from."""
        return np.union1d(np.floor(self.position), np.ceil(self.position)).astype(np.int64)

    @property
    def sequence_frames(self) -> Rows:
        """Sequences that do not overlap × the frame nearest each of their steps."""
        steps = self.windows(overlap=False)[:, None] + np.arange(WINDOW)
        return np.asarray(self.position[steps].round(), np.int64)

    def among(self, frames: Rows) -> Steps:
        """The same steps, for arrays that have rows for only these frames."""
        whole = np.floor(self.position)
        return Steps(np.searchsorted(frames, whole) + (self.position - whole), self.run)

    def only(self, is_kept: Flags) -> Steps:
        return Steps(self.position[is_kept], (self.run + np.cumsum(~is_kept))[is_kept])

    def windows(self, overlap: bool) -> Rows:
        """The first step of each sequence."""
        first = np.arange(max(len(self.run) - WINDOW + 1, 0))
        first = first[self.run[first] == self.run[first + WINDOW - 1]]
        into_run: Rows = first - np.searchsorted(self.run, self.run[first])
        return first if overlap else np.extract(into_run % WINDOW == 0, first)


def period_s(time_s: Reals) -> float:
    """Over several frames, since a camera at 5 frames/s saves 2 a second 0.4 and 0.6 s apart in turn."""
    span = min(4, len(time_s) - 1)
    return float(np.median(time_s[span:] - time_s[:-span])) / span if span > 0 else 0


def is_too_slow(time_s: Reals, step_s: float) -> bool:
    return period_s(time_s) > (1 + NEAR) * step_s


def steps_of(time_s: Reals, found: Flags, step_s: float) -> Steps:
    """Frames that are too slow for the step each stand alone."""
    frames = np.flatnonzero(found)
    apart_s = np.diff(time_s[frames])
    is_joined = (np.diff(frames) == 1) & (apart_s >= 0) & (apart_s <= GAP * step_s)
    runs = np.split(frames, np.flatnonzero(~is_joined | is_too_slow(time_s, step_s)) + 1)
    positions = [run[0] + _positions(time_s[run] / step_s) for run in runs if len(run)]
    numbers = np.repeat(np.arange(len(positions)), [len(position) for position in positions])
    return Steps(np.concatenate([[], *positions]), numbers)


def _positions(times: Reals) -> Reals:
    due = times[0] + np.arange(int(times[-1] - times[0] + NEAR) + 1)
    position = np.interp(due, times, np.arange(len(times)))
    nearest = np.rint(position)
    return np.asarray(np.where(np.abs(times[nearest.astype(int)] - due) <= NEAR, nearest, position))


class Poses(NamedTuple):
    """Those of some frames, and the steps that lie among them."""

    vectors: Vectors
    angle_rad: Reals
    steps: Steps

    def sequences(self, windows: Rows) -> Vectors:
        """Sequences × WINDOW × (a pose vector, then an angle that does not wrap within its sequence)."""
        vectors, angle_rad, steps = self
        position = steps.position[windows[:, None] + np.arange(WINDOW)]
        before, after, share = np.floor(position).astype(int), np.ceil(position).astype(int), position % 1
        poses = vectors[before] + share[..., None].astype(np.float32) * (vectors[after] - vectors[before])
        poses /= np.linalg.norm(poses, axis=-1, keepdims=True).clip(1e-12)
        # An axis has no direction, so it repeats every half turn.
        turn_rad = (angle_rad[after] - angle_rad[before] + np.pi / 2) % np.pi - np.pi / 2
        angles_rad = np.unwrap(angle_rad[before] + share * turn_rad, period=np.pi)
        return np.concatenate([poses, angles_rad[..., None]], axis=-1, dtype=np.float32)

    def batches(self, windows: Rows) -> Iterator[Vectors]:
        for start in range(0, len(windows), SEQUENCES_AT_ONCE):
            yield self.sequences(windows[start : start + SEQUENCES_AT_ONCE])
