"""A worm that goes through a given series of postures, and travels as they would push it over agar."""

from collections import deque
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivers.errors import InputError
from hardware_sim.animal.worm import SEGMENTS, TRAIL_POINT, Bout

SIDEWAYS_DRAG = 30  # over the drag along the body; a worm in its groove hardly slips
PAUSED_LENGTHS_PER_S = 0.025
MOST_FRAMES = 1_000_000
BLOCK_FRAMES = 2000

type Points = NDArray[np.complex128]
type Reals = NDArray[np.float64]


def read_postures(path: Path) -> Reals:
    """Frames × tangent angles in radians, evenly spaced from the head to the tail."""
    advice = "Save an array of frames × tangent angles with numpy.save."
    try:
        stored = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the postures in {path} ({error}). {advice}") from error
    if (
        stored.ndim != 2
        or stored.dtype.kind not in "fi"
        or len(stored) < 2
        or not 4 <= stored.shape[1] <= 500
    ):
        raise InputError(f"{path} does not hold 2 or more frames of 4 to 500 angles. {advice}")
    if len(stored) > MOST_FRAMES:
        raise InputError(f"{path} has over {MOST_FRAMES:,} frames. Replay a part of it.")
    if not np.isfinite(stored).all():
        raise InputError(f"{path} has gaps (NaN), and a worm has a posture at all times. Fill or cut them.")
    return np.array(stored, float)


class ReplayedWorm:
    """After the last posture it lies still."""

    def __init__(
        self, angles_rad: Reals, rate_hz: float, length_um: float, width_um: float, seed: int
    ) -> None:
        self.length_um, self.width_um = length_um, width_um
        self.trail: deque[complex] = deque(maxlen=4096)
        self.bout = Bout("pause", 0, 0)
        self._rate_hz = rate_hz
        angles_rad = np.unwrap(angles_rad, axis=1)
        self._angles_rad = angles_rad - angles_rad.mean(axis=1, keepdims=True)
        blocks = range(0, len(angles_rad) - 1, BLOCK_FRAMES)
        steps = np.concatenate([_steps(_shapes(self._angles_rad[i : i + BLOCK_FRAMES + 1])) for i in blocks])
        start_rad = np.random.default_rng(seed).uniform(0, 2 * np.pi)
        self._heading_rad = np.cumsum([start_rad, *steps[:, 2]])
        turned = np.exp(1j * (self._heading_rad[:-1] + steps[:, 2] / 2))
        self._middle_um = np.cumsum([0, *(steps[:, 0] + 1j * steps[:, 1]) * turned]) * length_um
        self._forward_lengths_per_s = -steps[:, 0] * rate_hz  # the shapes have the head towards −x

    def midline_um(self, time_s: float) -> Points:
        frame = min(max(time_s * self._rate_hz, 0), len(self._angles_rad) - 1)
        before = min(int(frame), len(self._angles_rad) - 2)
        pair, shares = slice(before, before + 2), np.array([before + 1 - frame, frame - before])
        shape = _shapes(shares[None] @ self._angles_rad[pair])[0] * self.length_um
        midline_um: Points = (
            shape * np.exp(1j * shares @ self._heading_rad[pair]) + shares @ self._middle_um[pair]
        )
        self.trail.append(midline_um[-TRAIL_POINT])
        speed = self._forward_lengths_per_s[before] if frame < before + 1 else 0
        name = "pause" if abs(speed) < PAUSED_LENGTHS_PER_S else "forward" if speed > 0 else "backward"
        self.bout = Bout(name, speed * self.length_um, 1 / self._rate_hz)
        return midline_um

    def shift(self, offset_um: complex) -> None:
        self._middle_um += offset_um


def _shapes(angles_rad: Reals) -> Points:
    """Midlines of length 1 round their own middles."""
    given, wanted = ((np.arange(count) + 0.5) / count for count in (angles_rad.shape[1], SEGMENTS))
    resampling = np.array([np.interp(wanted, given, unit) for unit in np.eye(len(given))])
    points = np.pad(np.cumsum(np.exp(1j * (angles_rad @ resampling)), axis=1), ((0, 0), (1, 0))) / SEGMENTS
    return np.asarray(points - points.mean(axis=1, keepdims=True), complex)


def _steps(shapes: Points) -> Reals:
    """The shift in x and y and the turn, from each shape to the next, at which the drag cancels out."""
    points, bending = (shapes[1:] + shapes[:-1]) / 2, np.diff(shapes, axis=0)
    tangents = np.exp(1j * np.angle(np.gradient(points, axis=1)))
    motions = np.stack([np.ones_like(points), np.full_like(points, 1j), 1j * points, bending], axis=1)
    local = motions / tangents[:, None]
    weighted = np.concatenate([local.real, np.sqrt(SIDEWAYS_DRAG) * local.imag], axis=2)
    drag = weighted[:, :3] @ weighted.transpose(0, 2, 1)
    steps: Reals = -np.linalg.solve(drag[:, :, :3], drag[:, :, 3:])[:, :, 0]
    return steps
