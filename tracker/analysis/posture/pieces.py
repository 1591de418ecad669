"""The pieces of a mask and the holes in them, found as runs of pixels along its rows."""

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.posture.curves import squared
from tracker.analysis.posture.filters import depths_in
from tracker.finding.found import Bytes

type Runs = NDArray[np.int32]

# Of a run: its row, its first column and the one past its last, and the number of its piece's first run.
# The last two are of the whole piece, and stand in that first run.
ROW, START, STOP, PIECE, AREA, LOOPS = range(6)
OFF_CENTRE = 0.15  # of the mask's longer side; a piece this far from where the worm should be counts half
SPECK_SQUARE_RADII = 0.1
RADIUS_SLACK_PX = 0.25


@compiled
def likeliest_piece(mask: Bytes, near_px: complex) -> tuple[Bytes, int, complex, int]:
    """The large piece near this point: its own mask, area, centroid and number of holes."""
    runs = _runs_of(mask, np.bool_(False))
    middles = np.zeros(len(runs), np.complex128)
    for y, start, stop, piece, _, _ in runs:
        middles[piece] += complex((start + stop - 1) / 2, y) * ((stop - start) / runs[piece, AREA])
    far_px = OFF_CENTRE * max(mask.shape[0], mask.shape[1])
    best, best_merit = 0, 0.0
    for piece in range(len(runs)):
        merit = runs[piece, AREA] / (1 + squared(middles[piece] - near_px) / (far_px * far_px))
        if merit > best_merit:
            best, best_merit = piece, merit
    body = np.zeros(mask.shape, np.uint8)
    if not len(runs):
        return body, 0, 0j, 0
    _paint(body, runs, best)
    return body, runs[best, AREA], middles[best], runs[best, LOOPS]


def fill_false_holes(body: Bytes, radius_px: float) -> bool:
    """Fills specks, and holes that lie about a radius from the agar outside. Returns whether any is left.

    Those are the pale parts of a translucent body, and what is left is the agar inside a coil.
    """
    gaps, filled = _holes_in(body)
    depths = depths_in(filled, int(2 * radius_px) + 2)
    return _fill_shallow(body, gaps, depths, radius_px + RADIUS_SLACK_PX, SPECK_SQUARE_RADII * radius_px**2)


@compiled
def _holes_in(body: Bytes) -> tuple[Runs, Bytes]:
    """The gaps, of which the agar outside is given no area; and the body with all the others filled."""
    rows, columns = body.shape
    gaps, filled = _runs_of(body, np.bool_(True)), body.copy()
    for y, start, stop, piece, _, _ in gaps:
        if y == 0 or y == rows - 1 or start == 0 or stop == columns:
            gaps[piece, AREA] = 0
    for piece in range(len(gaps)):
        if gaps[piece, AREA]:
            _paint(filled, gaps, piece)
    return gaps, filled


@compiled
def _fill_shallow(
    body: Bytes, gaps: Runs, depths: NDArray[np.float32], depth_px: float, speck_px: float
) -> bool:
    totals = np.zeros(len(gaps))
    for y, start, stop, piece, _, _ in gaps:
        if gaps[piece, AREA]:
            for x in range(start, stop):
                totals[piece] += depths[y, x]
    is_any_left = False
    for piece in range(len(gaps)):
        area = gaps[piece, AREA]
        if area >= speck_px and totals[piece] > depth_px * area:
            is_any_left = True
        elif area:
            _paint(body, gaps, piece)
    return is_any_left


@compiled
def _runs_of(mask: Bytes, of_gaps: np.bool_) -> Runs:
    """Pixels of the mask join at their corners, and so those of its gaps do not."""
    rows, columns = mask.shape
    runs, edges = np.empty((rows * (columns // 2 + 1), 6), np.int32), np.empty(columns + 2, np.int32)
    count, above, corner = 0, 0, 0 if of_gaps else 1
    for y in range(rows):
        found, was_in, first = 0, False, count
        for x in range(columns):
            is_in = (mask[y, x] == 0) == of_gaps
            edges[np.uint32(found)] = x
            found, was_in = found + (is_in != was_in), is_in
        edges[found] = columns
        for edge in range(0, found, 2):
            start, stop = edges[edge], edges[edge + 1]
            runs[count, ROW], runs[count, START], runs[count, STOP] = y, start, stop
            runs[count, PIECE], runs[count, AREA], runs[count, LOOPS] = count, stop - start, 0
            while above < first and runs[above, STOP] + corner <= start:
                above += 1
            other = above
            while other < first and runs[other, START] < stop + corner:
                _join(runs, other, count)
                other += 1
            count += 1
        above = first
    for run in range(count):
        runs[run, PIECE] = runs[runs[run, PIECE], PIECE]
    return runs[:count]


@inner
def _join(runs: Runs, one: int, other: int) -> None:
    while runs[one, PIECE] != one:
        one = runs[one, PIECE]
    while runs[other, PIECE] != other:
        other = runs[other, PIECE]
    if one == other:
        runs[one, LOOPS] += 1
        return
    first, later = min(one, other), max(one, other)
    runs[first, AREA] += runs[later, AREA]
    runs[first, LOOPS] += runs[later, LOOPS]
    runs[later, PIECE], runs[later, AREA] = first, 0


@inner
def _paint(mask: Bytes, runs: Runs, piece: int) -> None:
    for run in range(piece, len(runs)):
        if runs[run, PIECE] == piece:
            for x in range(runs[run, START], runs[run, STOP]):
                mask[runs[run, ROW], np.uint32(x)] = 255
