"""From test moves and the shifts that they caused to a calibration."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from drivers.geometry import Vector
from tracker.settings.calibration import Calibration
from tracker.steering.stage_path import StagePath

DELAYS_S = np.arange(-0.05, 0.5, 0.0002)


class Stop(NamedTuple):
    position_um: Vector
    direction: Vector  # ±1 on each axis: the way that the stage was last moving
    shift_px: Vector  # of the picture, against the reference view


def fit_geometry(stops: list[Stop]) -> Calibration:
    """A picture moves against its stage, and the stage's table lags its screw by half the backlash."""
    positions_um, directions, shifts_px = (
        np.array([complex(point) for point in column]) for column in zip(*stops, strict=True)
    )
    fits = []
    for mirrored in (False, True):
        seen_px = -(shifts_px.conjugate() if mirrored else shifts_px)
        # position = scale × seen + offset + half the backlash × direction, in real and imaginary parts.
        ones = np.ones(len(stops))
        terms = np.column_stack(
            [seen_px, 1j * seen_px, ones, 1j * ones, directions.real / 2, 0.5j * directions.imag]
        )
        matrix, wanted = (
            np.vstack([terms.real, terms.imag]),
            np.hstack([positions_um.real, positions_um.imag]),
        )
        solution = np.linalg.lstsq(matrix, wanted)[0]
        um_per_px, angle = cmath.polar(complex(*solution[:2]))
        residual_um = math.sqrt(np.sum((matrix @ solution - wanted) ** 2) / len(stops))
        fits.append((residual_um, um_per_px, angle, mirrored, solution[4:]))
    residual_um, um_per_px, angle, mirrored, backlash_um = min(fits, key=lambda fit: fit[0])
    return Calibration(
        um_per_px=float(f"{um_per_px:.6g}"),
        rotation_deg=round(math.degrees(angle), 3),
        mirrored=mirrored,
        backlash_um=tuple(backlash_um.clip(0, 2000).round(1).tolist()),
        residual_px=round(residual_um / um_per_px, 3),
    )


def fit_delay_s(path: StagePath, seen_x_um: list[tuple[float, float]], exposure_s: float) -> float:
    """The lag that best matches where frames, by their own times, show the table to where it was."""
    times_s, x_um = np.array(seen_x_um).T
    grid_s = np.arange(times_s[0] - DELAYS_S[-1], times_s[-1] - DELAYS_S[0], 0.002)
    known = [(time_s, place.table_um.x) for time_s in grid_s.tolist() if (place := path.at(time_s))]
    during_s = times_s[:, None] - DELAYS_S[:, None, None] + np.linspace(-0.45, 0.45, 10) * exposure_s
    expected_um = np.interp(during_s, *np.array(known).T).mean(axis=2)
    return float(DELAYS_S[np.abs(expected_um - x_um).sum(axis=1).argmin()])
