"""How the simulated worm behaves and moves. Points on the plate are complex numbers, x + iy in µm."""

import cmath
import math
import random
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hardware_sim.settings import WormTraits

SEGMENTS = 96
WAVELENGTH = 0.7  # in body lengths
STEP_S = 0.02
RESPONSE_S = 0.2  # how quickly the speed follows a change of mind
HOME_RANGE_UM = 12_000  # further out than this, the worm turns back towards the middle of the plate
TRAIL_POINT = SEGMENTS // 8  # counted from the tail; the groove shows from here on
NOSE_WEIGHTS = np.linspace(0, 1, 9) ** 2


@dataclass(frozen=True)
class Bout:
    name: str
    speed_um_per_s: float  # along the track; negative is backward
    duration_s: float
    turn_rad: float = 0  # per body length; when set, it largely replaces the wave


class Worm:
    """The body follows whichever end leads, so it never slips sideways off its own track."""

    def __init__(self, traits: WormTraits, seed: int) -> None:
        self._traits = traits
        self._random = random.Random(seed)
        size = self._random.gauss(1, 0.04)
        self.length_um = traits.length_um * size
        self.width_um = traits.width_um * size
        self.trail: deque[complex] = deque(maxlen=4096)  # where it has crawled, for the plate to take
        self._segment_um = self.length_um / SEGMENTS
        # A wave makes the track longer than the distance covered.
        self._track_per_distance = 1 / (1 - traits.bend_rad**2 / 4)
        self._cruise_um_per_s = traits.speed_um_per_s * self._random.lognormvariate(0, 0.2)
        self._ventral = self._random.choice((-1, 1))
        self._bouts = self._behave()
        self.bout = Bout("forward", self._cruise_um_per_s, self._random.uniform(2, 8))
        self._bout_end_s = self.bout.duration_s
        self._time_s = 0.0
        self._speed_um_per_s = self.bout.speed_um_per_s
        self._wander_rad = 0.0
        self._turn_rad = 0.0
        self._slide = 0.0  # how far the body has moved from one track point towards the next
        self._head_index = self._random.randrange(SEGMENTS)
        self._headings = deque([self._random.uniform(0, math.tau)], maxlen=SEGMENTS + 1)  # tail first
        self._track = deque([0j], maxlen=SEGMENTS + 2)
        for _ in range(4 * SEGMENTS):
            self._extend_head()
        to_middle_um = -complex(np.mean(self._track))
        self.shift(to_middle_um)
        self.trail = deque((point + to_middle_um for point in self.trail), self.trail.maxlen)

    def midline_um(self, time_s: float) -> NDArray[np.complex128]:
        """Points from head to tail. Time only runs forward."""
        while self._time_s + STEP_S <= time_s:  # fixed steps give a seed the same life at any frame rate
            self._step()
        slide = self._slide + self._speed_um_per_s * (time_s - self._time_s) / self._segment_um
        track = np.array(self._track)
        body: NDArray[np.complex128] = track[:-1] + (track[1:] - track[:-1]) * slide
        swing_rad = self._traits.nose_swing * (0.22 * math.sin(time_s * 7.1) + 0.15 * math.sin(time_s * 23))
        neck = body[-len(NOSE_WEIGHTS)]
        body[-len(NOSE_WEIGHTS) :] = neck + (body[-len(NOSE_WEIGHTS) :] - neck) * np.exp(
            1j * swing_rad * NOSE_WEIGHTS
        )
        return body[::-1]

    def shift(self, offset_um: complex) -> None:
        """Pick the worm up and put it down elsewhere."""
        self._track = deque((point + offset_um for point in self._track), maxlen=SEGMENTS + 2)

    def _step(self) -> None:
        self._time_s += STEP_S
        if self._time_s >= self._bout_end_s:
            self.bout = next(self._bouts)
            self._bout_end_s = self._time_s + self.bout.duration_s
        self._speed_um_per_s += (self.bout.speed_um_per_s - self._speed_um_per_s) * STEP_S / RESPONSE_S
        self._slide += self._speed_um_per_s * STEP_S / self._segment_um
        while self._slide >= 1:
            self._slide -= 1
            self._extend_head()
        while self._slide < 0:
            self._slide += 1
            self._extend_tail()

    def _extend_head(self) -> None:
        self._head_index += 1
        heading = self._headings[-1] + self._bend_rad(self._head_index) + self._homeward_rad()
        self._headings.append(heading)
        self._track.append(self._track[-1] + cmath.rect(self._segment_um, heading))
        if len(self._track) > SEGMENTS:
            self.trail.append(self._track[TRAIL_POINT])

    def _extend_tail(self) -> None:
        heading = self._headings[0] - self._bend_rad(self._head_index - SEGMENTS)
        self._head_index -= 1
        self._headings.appendleft(heading)
        self._track.appendleft(self._track[0] - cmath.rect(self._segment_um, heading))
        self.trail.append(self._track[TRAIL_POINT])

    def _bend_rad(self, index: int) -> float:
        """The change of heading at one point of the track."""
        self._wander_rad += -self._wander_rad / 30 + self._random.gauss(0, 0.25)
        self._turn_rad += (self.bout.turn_rad - self._turn_rad) / 4
        wavenumber = math.tau / WAVELENGTH
        wave_rad = self._traits.bend_rad * wavenumber * math.cos(wavenumber * index / SEGMENTS)
        wave_share = max(1 - abs(self._turn_rad) / 7, 0.15)
        return (wave_rad * wave_share + self._turn_rad + self._wander_rad) / SEGMENTS

    def _homeward_rad(self) -> float:
        head = self._track[-1]
        if abs(head) < HOME_RANGE_UM:
            return 0
        return math.copysign(1 / SEGMENTS, cmath.phase(-head / (head - self._track[0])))

    def _behave(self) -> Iterator[Bout]:
        traits, draw = self._traits, self._random
        rates = (
            traits.reversals_per_min,
            traits.pauses_per_min,
            traits.coils_per_min,
            traits.escapes_per_min,
        )
        while sum(rates):
            speed = self._cruise_um_per_s * self._track_per_distance * draw.lognormvariate(0, 0.15)
            match draw.choices(("reversal", "pause", "coil", "escape"), rates)[0]:
                case "reversal":
                    yield Bout("backward", -1.1 * speed, 0.7 + draw.expovariate(1 / 1.6))
                    if draw.random() < 0.3:
                        yield self._turn("omega", speed, lengths=0.55, turn_rad=6.8)
                case "pause":
                    yield Bout("pause", 0, 0.5 + draw.expovariate(1 / 2))
                case "coil":
                    yield self._turn("coil", speed, lengths=0.8, turn_rad=8.5)
                    yield Bout("pause", 0, draw.uniform(0.5, 3))
                case "escape":
                    escape_speed = traits.escape_speed_um_per_s * self._track_per_distance
                    yield Bout("backward", -escape_speed, draw.uniform(1, 2.5))
                    yield self._turn("omega", escape_speed / 2, lengths=0.55, turn_rad=6.8)
                    yield Bout("forward", escape_speed, draw.uniform(2, 5))
            yield Bout("forward", speed, 1 + draw.expovariate(sum(rates) / 45))
        yield Bout("forward", self._cruise_um_per_s * self._track_per_distance, math.inf)

    def _turn(self, name: str, speed_um_per_s: float, lengths: float, turn_rad: float) -> Bout:
        duration_s = lengths * self.length_um / max(speed_um_per_s, 20)
        return Bout(name, speed_um_per_s, duration_s, self._ventral * turn_rad)
