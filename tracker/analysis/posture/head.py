"""Tells the head from the tail. Evidence is in log odds that a midline starts at the head."""

import numpy as np

from tracker.analysis.posture.linking import following
from tracker.analysis.posture.postures import Postures, Rows
from tracker.analysis.track import Points, Reals

ENOUGH = 2.0  # to call the head known
FIRM_LINK = 4.0  # frames that are joined more weakly are in different runs
LAG_S = 0.4  # over which movement is judged, whatever the frame rate
FORWARD_PER_LENGTH = 3.0
FASTEST_LENGTHS_PER_S = 0.2  # that count; a reversal is fast but short
SWING_PER_S = 0.3
JITTER_RAD = 0.12  # is no swing; a thin tail is placed less surely than a head
PALE_PER_SHARE, BLUNT_PER_SHARE, MOST_FROM_A_LOOK = 10.0, 4.0, 2.0
OWN_LOOK_PER_S = 4.0  # the most that likeness to the rest of the recording gives
BAND = 3  # points
BANDS = 6  # at each end


def put_heads_first(postures: Postures, time_s: Reals) -> None:
    """Reverses midlines in place, and marks those whose head is known."""
    rows = np.flatnonzero(postures.has_midline)
    if not len(rows):
        return
    time_s = time_s[rows]
    links = _align(postures, rows, time_s)
    runs = np.concatenate([[0], np.cumsum(links < FIRM_LINK)])
    share_s = np.full(len(rows), min(float(np.median(np.diff(time_s))), 0.5) if len(rows) > 1 else 0.5)
    movement = _movement(postures.midline_px, rows, time_s, runs) * share_s
    looks = np.hstack([_lopsidedness(values, rows) for values in (postures.brightness, postures.width_px)])

    by_run = np.bincount(runs, movement)[runs] + _usual_look(_means(looks, runs))[runs]
    signs = np.tanh(by_run / ENOUGH)
    for _ in range(2):
        odds = _along_chain(movement + _own_look(looks, signs) * share_s, links)
        signs = np.tanh(odds / ENOUGH)
    # The frames now agree with each other, so all of them together say which end is the head.
    overall = float(movement @ signs + _usual_look(signs @ looks / len(rows)))
    postures.reverse(rows[odds * np.copysign(1, overall) < 0])
    postures.head_is_known[rows] = (np.abs(odds) >= ENOUGH) & (abs(overall) >= ENOUGH)


def _align(postures: Postures, rows: Rows, time_s: Reals) -> Reals:
    """Turns each midline to follow the one before. Returns how much better that way is than the other."""
    pairs = postures.midline_px, rows[:-1], rows[1:], np.abs(np.diff(time_s))
    gains = following(*pairs, True)[0] - following(*pairs, False)[0]
    postures.reverse(rows[1:][np.cumsum(gains < 0) % 2 == 1])
    return np.asarray(np.abs(gains))


def _movement(lines: Points, rows: Rows, time_s: Reals, runs: Rows) -> Reals:
    """Evidence a second: a worm mostly goes forward, and its head swings more than its tail."""
    later = np.minimum(np.searchsorted(time_s, time_s + LAG_S), len(rows) - 1)
    gaps_s = time_s[later] - time_s
    slides = following(lines, rows, rows[later], np.abs(gaps_s), False)[1]
    speeds = np.clip(slides / np.maximum(gaps_s, LAG_S), -FASTEST_LENGTHS_PER_S, FASTEST_LENGTHS_PER_S)
    swings = []
    for tip, neck, trunk in ((0, 4, 8), (-1, -5, -9)):
        bend = (lines[rows, tip] - lines[rows, neck]) * (lines[rows, neck] - lines[rows, trunk]).conj()
        swings.append((np.abs(np.angle(bend[later] * bend.conj())) - JITTER_RAD).clip(0))
    swing = (swings[0] - swings[1]) / (swings[0] + swings[1] + 0.1)
    return np.asarray((FORWARD_PER_LENGTH * speeds + SWING_PER_S * swing) * (runs[later] == runs))


def _lopsidedness(values: Reals, rows: Rows) -> Reals:
    """How far each band from the first end exceeds its fellow at the other, as a share of the mean."""
    first, last = (
        ends[:, 1 : 1 + BANDS * BAND].reshape(-1, BANDS, BAND).mean(axis=2)
        for ends in (values, values[:, ::-1])
    )
    return np.asarray((first - last)[rows] / (values.mean(axis=1)[rows, None] + 1e-9))


def _means(looks: Reals, runs: Rows) -> Reals:
    counts = np.bincount(runs)
    return np.stack([np.bincount(runs, column) / counts for column in looks.T], axis=1)


def _usual_look(looks: Reals) -> Reals:
    """In most worms the pharynx is paler than the gut, and the nose is blunter than the tail."""
    pale = -PALE_PER_SHARE * looks[..., 1:3].mean(axis=-1)
    blunt = BLUNT_PER_SHARE * looks[..., BANDS]
    return np.asarray(np.clip([pale, blunt], -MOST_FROM_A_LOOK, MOST_FROM_A_LOOK).sum(axis=0))


def _own_look(looks: Reals, signs: Reals) -> Reals:
    """Evidence a second, from how this worm looks in the frames whose head is settled."""
    usual = signs @ looks / (np.abs(signs).sum() + 1e-9)
    variance = (np.sign(signs)[:, None] * looks - usual).var(axis=0) + 0.02**2
    return np.asarray(OWN_LOOK_PER_S * np.tanh(looks @ (usual / variance) / 4))


def _along_chain(evidence: Reals, links: Reals) -> Reals:
    """Each frame's own evidence and that of all others, of which no more passes a link than it bears."""
    total = evidence.copy()
    for way in (1, -1):
        carried, passed = 0.0, [0.0]
        for own, link in zip(evidence[::way].tolist(), links[::way].tolist(), strict=False):
            carried = min(max(carried + own, -link), link)
            passed.append(carried)
        total += passed[::way]
    return total
