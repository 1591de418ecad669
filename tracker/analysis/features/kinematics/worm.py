"""A track made ready for measuring: sampled twice a second, with each shared quantity worked out once."""

from functools import cached_property

import numpy as np

from tracker.analysis.features.kinematics.eigenworms import built_in_eigenworms
from tracker.analysis.features.kinematics.motion import Motion
from tracker.analysis.features.kinematics.shape import HEAD, TAIL, Shape, length_um, mean, tangent_angles_rad
from tracker.analysis.features.kinematics.spells import Spells
from tracker.analysis.features.kinematics.states import (
    SLOWEST_LENGTHS_PER_S,
    State,
    States,
    in_omega,
    travel_states,
)
from tracker.analysis.features.kinematics.timeline import LEAST_RATE_HZ, STEP_S, Indices, Signal, Timeline
from tracker.analysis.track import Flags, Reals, Track

NOMINAL_LENGTH_UM = 1000  # sets the thresholds for a track that has no midlines


class Worm:
    def __init__(self, track: Track, eigenworms: Reals | None = None) -> None:
        self.track = track
        self.eigenworms = built_in_eigenworms() if eigenworms is None else eigenworms
        lengths_um = length_um(track.midline_um)
        self.has_midline: Flags = np.isfinite(lengths_um) & (lengths_um > 0)
        self.has_head: Flags = self.has_midline & track.head_is_known
        self.length_um = float(np.median(lengths_um[self.has_midline])) if self.has_midline.any() else np.nan
        self.size_um = float(np.nan_to_num(self.length_um, nan=NOMINAL_LENGTH_UM))
        self.timeline = Timeline(track.time_s, track.centroid_um, self.has_midline, self.size_um)
        is_placed = np.isfinite(track.centroid_um)
        self.path = Signal(self.timeline, track.centroid_um, is_placed)
        self.body = Signal(self.timeline, track.midline_um, self.has_head)
        self.centre = Signal(self.timeline, mean(track.midline_um), self.has_head & is_placed)
        self.frames = self.timeline.samples(self.has_midline)

    @cached_property
    def shape(self) -> Shape:
        """From either end."""
        return Shape(self.track.midline_um[self.frames])

    @cached_property
    def headed(self) -> Shape:
        """From the head."""
        is_same = np.array_equal(self.frames, self.body.samples)
        return self.shape if is_same else Shape(self.track.midline_um[self.body.samples])

    @cached_property
    def angles_rad(self) -> Reals:
        return tangent_angles_rad(self.headed.points_um)

    def along(self, profile: Reals | None, part: slice, from_head: bool = False) -> Reals:
        """The samples of something measured at each point of the midline. An end needs the head known."""
        frames = self.body.samples if from_head or part in (HEAD, TAIL) else self.frames
        return np.full((len(frames), 1), np.nan) if profile is None else profile[frames, part]

    @cached_property
    def area_um2(self) -> Reals:
        area_um2 = self.track.area_um2
        return np.full(len(self.frames), np.nan) if area_um2 is None else area_um2[self.frames]

    def motion(self, span_s: float, starts: Indices | None = None) -> Motion:
        """In the time that follows some frames with a head; by default, each such sample."""
        frames = self.body.samples if starts is None else starts
        before = self.headed if starts is None else Shape(self.track.midline_um[starts])
        after = Shape(self.body.at(frames, span_s, span_s))
        shift_um = self.centre.at(frames, span_s, span_s) - self.centre.at(frames, 0, span_s)
        return Motion(before, after, shift_um, span_s)

    @cached_property
    def step(self) -> Motion:
        return self.motion(STEP_S)

    def time_s(self, frames: Indices) -> Reals:
        return self.track.time_s[frames]

    @cached_property
    def travel(self) -> States:
        return travel_states(self.time_s(self.body.samples), self.step.crawl_lengths_per_s)

    def _spells(self, state: State) -> Spells:
        return Spells(self.time_s(self.body.samples), self.travel == state, self.travel != State.UNKNOWN)

    @cached_property
    def forward_runs(self) -> Spells:
        return self._spells(State.FORWARD)

    @cached_property
    def reversals(self) -> Spells:
        return self._spells(State.BACKWARD)

    @cached_property
    def pauses(self) -> Spells:
        """They need no head, so a track without one has them from its centroid."""
        if self.travel.any():
            return self._spells(State.PAUSE)
        speed = np.abs(self.path.change(STEP_S)) / STEP_S / self.size_um
        return Spells(self.time_s(self.path.samples), speed <= SLOWEST_LENGTHS_PER_S, np.isfinite(speed))

    @cached_property
    def is_omega(self) -> Flags:
        return in_omega(self.time_s(self.frames), self.shape.opening_deg)

    @cached_property
    def omegas(self) -> Spells:
        return Spells(self.time_s(self.frames), self.is_omega, np.full(len(self.frames), self._is_fast))

    @cached_property
    def coils(self) -> Spells:
        """A body that touches itself often has no midline, so every frame with a worm counts."""
        touching = self.track.is_touching
        if touching is None or not self._is_fast:
            return Spells(np.zeros(0), np.zeros(0, bool))
        frames = self.timeline.samples(self.has_midline | np.isfinite(self.track.centroid_um) | touching)
        return Spells(self.time_s(frames), touching[frames])

    @property
    def _is_fast(self) -> bool:
        """At a slower rate, brief spells would fall between the frames."""
        return 1 / self.timeline.period_s >= LEAST_RATE_HZ
