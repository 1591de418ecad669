"""Geometry of other trackers' midlines and outlines. Each array has a row of complex points for each time."""

import numpy as np

from tracker.analysis.track import POINTS, Points, Reals

FINE_POINTS = 4 * POINTS
EVEN_WITHIN = 0.05


def even_midlines(lines: Points) -> Points:
    """POINTS evenly spaced points on a smooth curve through each line. NaN if it has a gap or no length."""
    steps = np.abs(np.diff(lines))
    whole = steps.sum(axis=1) > 0
    even = np.full((len(lines), POINTS), complex(np.nan, np.nan))
    if lines.shape[1] == POINTS:
        ready = whole & (np.ptp(steps, axis=1) <= EVEN_WITHIN * steps.mean(axis=1))
        even[ready] = lines[ready]
        whole &= ~ready
    for row, line in zip(np.flatnonzero(whole), _smoothed(lines[whole]), strict=True):
        along = np.concatenate([[0], np.abs(np.diff(line)).cumsum()])
        even[row] = np.interp(np.linspace(0, along[-1], POINTS), along, line)
    return even


def _smoothed(lines: Points) -> Points:
    """Cubic arcs between the points, or all the bending of a coarse line would be in its corners."""
    chords = np.diff(lines)
    lengths = np.abs(chords)
    directions = np.divide(chords, lengths, out=np.zeros_like(chords), where=lengths > 0)
    inner = np.sign(directions[:, :-1] * lengths[:, 1:] + directions[:, 1:] * lengths[:, :-1])
    first = directions[:, :1] ** 2 * inner[:, :1].conj()  # as on a circle
    last = directions[:, -1:] ** 2 * inner[:, -1:].conj()
    tangents = np.hstack([first, inner, last])
    leaving, arriving = (tangents[:, :-1] * lengths - chords), (tangents[:, 1:] * lengths - chords)
    share = np.linspace(0, 1, -(-FINE_POINTS // lines.shape[1]), endpoint=False)
    bulges = share * (1 - share) * (leaving[..., None] * (1 - share) - arriving[..., None] * share)
    arcs = lines[:, :-1, None] + chords[..., None] * share + bulges
    return np.hstack([arcs.reshape(len(lines), chords.shape[1] * len(share)), lines[:, -1:]])


def areas_and_centroids(outlines: Points) -> tuple[Reals, Points]:
    corners = outlines - outlines[:, :1]
    following = np.roll(corners, -1, axis=1)
    triangles = (corners.conj() * following).imag / 2
    areas = triangles.sum(axis=1)
    areas[areas == 0] = np.nan
    moments = ((corners + following) * triangles).sum(axis=1) / 3
    return np.abs(areas), outlines[:, 0] + moments * (1 / areas)


def widths_across(midlines: Points, outlines: Points) -> Reals:
    """From edge to edge, at right angles to the midline. 0 at a tip on or past the outline; elsewhere NaN."""
    widths = np.full(midlines.shape, np.nan)
    for row in np.flatnonzero(np.isfinite(midlines[:, 0] + outlines.sum(axis=1))):
        midline, closed = midlines[row], np.append(outlines[row], outlines[row, 0])
        # The outline as each point of the midline sees it: real along the body, imaginary across it.
        seen = (closed - midline[:, None]) * np.sign(np.gradient(midline)).conj()[:, None]
        point, edge = np.nonzero(np.diff(seen.real > 0))
        start, end = seen[point, edge], seen[point, edge + 1]
        across = start.imag + (end - start).imag * start.real / (start - end).real
        nearest = np.full((2, POINTS), np.inf)
        np.minimum.at(nearest, ((across > 0).astype(int), point), np.abs(across))
        inside = np.bincount(point[across > 1e-6], minlength=POINTS) % 2 == 1
        inside &= nearest.min(axis=0) > 1e-6
        widths[row, [0, -1]] = 0 if inside.any() else np.nan
        widths[row, inside] = nearest.sum(axis=0)[inside]
    return widths
