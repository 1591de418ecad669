"""Midlines as arrays of complex points, x + iy."""

import math
from functools import cache

import numpy as np

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.track import POINTS, Flags, Points, Reals

RIPPLE_POINTS, RIPPLE_PX = 7, 6  # a wave shorter than either is noise


def lengths(lines: Points) -> Reals:
    return np.asarray(np.abs(np.diff(lines)).sum(axis=-1))


def smoother_for(length_px: float) -> Reals:
    """A matrix that takes the ripples out of a midline, and does not shorten its bends."""
    return _smoother(round(max(RIPPLE_POINTS, RIPPLE_PX * POINTS / max(length_px, 20))))


@cache
def _smoother(ripple_points: int) -> Reals:
    jerk = np.diff(np.eye(POINTS), 3, axis=0)
    return np.asarray(np.linalg.inv(np.eye(POINTS) + (ripple_points / math.tau) ** 6 * jerk.T @ jerk))


@compiled
def smoothed(line: Points, smoother: Reals) -> Points:
    result = np.empty(POINTS, np.complex128)
    for i in range(POINTS):
        x = y = 0.0
        for j in range(POINTS):
            x += smoother[i, j] * line[j].real
            y += smoother[i, j] * line[j].imag
        result[i] = complex(x, y)
    return result


@inner
def squared(step: complex) -> float:
    return step.real * step.real + step.imag * step.imag


@inner
def size(step: complex) -> float:
    """As abs, which is many times slower."""
    return math.sqrt(squared(step))


@inner
def scaled(step: complex, factor: float) -> complex:
    """As step * factor, which would make the factor complex and do twice the work."""
    return complex(step.real * factor, step.imag * factor)


@inner
def unit(step: complex) -> complex:
    return scaled(step, 1 / (size(step) + 1e-12))


@compiled
def length_of(line: Points) -> float:
    total = 0.0
    for i in range(1, len(line)):
        total += size(line[i] - line[i - 1])
    return total


@compiled
def resampled(line: Points) -> Points:
    """POINTS evenly spaced points along it."""
    return part_of(line, 0.0, length_of(line))


@compiled
def part_of(line: Points, start_px: float, length_px: float) -> Points:
    """POINTS evenly spaced points along so much of it."""
    result = np.empty(POINTS, np.complex128)
    spacing = length_px / (POINTS - 1)
    segment, passed, span = 0, -start_px, size(line[1] - line[0])
    for i in range(POINTS):
        while passed + span < i * spacing and segment < len(line) - 2:
            segment, passed = segment + 1, passed + span
            span = size(line[segment + 1] - line[segment])
        share = min((i * spacing - passed) / (span + 1e-12), 1.0)
        result[i] = line[segment] + scaled(line[segment + 1] - line[segment], share)
    return result


@compiled
def evened(values: Reals, line: Points) -> Reals:
    """Values at the points of a line, carried over to those of the line resampled."""
    result, spacing = values.copy(), length_of(line) / (POINTS - 1)
    passed, i = 0.0, 1
    for segment in range(POINTS - 1):
        span = size(line[segment + 1] - line[segment]) + 1e-12
        while i < POINTS - 1 and i * spacing <= passed + span:
            share = (i * spacing - passed) / span
            result[i] = values[segment] + (values[segment + 1] - values[segment]) * share
            i += 1
        passed += span
    return result


@inner
def heading_at(line: Points, i: int) -> complex:
    return unit(line[min(i + 1, POINTS - 1)] - line[max(i - 1, 0)])


@compiled
def distinct(lines: Points, near_px: float) -> Flags:
    """Which rows are like no such row before them. Like rows have points that are this near on average."""
    is_distinct = np.empty(len(lines), np.bool_)
    for row in range(len(lines)):
        is_distinct[row] = True
        for earlier in range(row):
            if is_distinct[earlier]:
                total = 0.0
                for i in range(lines.shape[1]):
                    total += size(lines[row, i] - lines[earlier, i])
                if total <= near_px * lines.shape[1]:
                    is_distinct[row] = False
                    break
    return is_distinct
