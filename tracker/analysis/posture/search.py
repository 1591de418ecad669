"""Lays a chain of the worm's length and widths through a mask, in the few ways that fit best."""

import math

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.posture.curves import size
from tracker.analysis.track import Points, Reals

Depths = NDArray[np.float32]  # how far each pixel lies inside the outline; negative outside

NODES = 25
NEIGHBOURS = 3  # before a node, which overlap it even in a straight body
CHAINS = 14  # that are kept at each step
TURNS, TURN_RAD = 4, 0.24  # to each side
SLACK_RADII = 0.25  # by which the body may stick out of the mask at a cost of 1
LOOSE_COST = 0.3  # of a node that lies along no part of the outline
OVERLAP_COST = 2.5  # of a node that lies wholly on an earlier one
BEND_COST, BEND_CHANGE_COST = 0.8, 0.8  # for each square radian
HOPELESS = 12  # more than the best chain
SAME_RADII = 0.45  # chains that end this near to each other, and head the same way, are one


@compiled
def chains_from(
    depths: Depths, tip: complex, heading: complex, link_px: float, radii: Reals
) -> tuple[Points, Reals]:
    """Rows of NODES points from this tip, and the cost of each, the lowest first."""
    chains, grown = np.empty((CHAINS, NODES), np.complex128), np.empty((CHAINS, NODES), np.complex128)
    costs, bends = np.zeros(CHAINS), np.zeros(CHAINS)
    choices = CHAINS * (2 * TURNS + 1)
    ends, steps = np.empty(choices, np.complex128), np.empty(choices, np.complex128)
    totals, turns, parents = np.empty(choices), np.empty(choices), np.empty(choices, np.int64)
    widest = radii[NODES // 2]
    turned = np.empty(2 * TURNS + 1, np.complex128)
    for way in range(2 * TURNS + 1):
        turned[way] = complex(math.cos((way - TURNS) * TURN_RAD), math.sin((way - TURNS) * TURN_RAD))
    chains[0, 0], alive = tip, 1
    for node in range(1, NODES):
        count, least = 0, 1e9
        for chain in range(alive):
            last = chains[chain, node - 1]
            ahead = last - chains[chain, node - 2] if node > 1 else heading * link_px
            for way in range(2 * TURNS + 1):
                step, turn = ahead * turned[way], (way - TURNS) * TURN_RAD
                out = (radii[node] - depth_at(depths, last + step)) / (SLACK_RADII * widest)
                cost = costs[chain] + (out * out if out > 0 else LOOSE_COST * min(out * out, 1.0))
                cost += BEND_COST * turn**2 + BEND_CHANGE_COST * (turn - bends[chain]) ** 2
                if cost < least + HOPELESS:
                    cost += OVERLAP_COST * _overlap(chains[chain], radii, node, last + step) ** 2
                    ends[count], steps[count], totals[count] = last + step, step, cost
                    turns[count], parents[count] = turn, chain
                    count, least = count + 1, min(least, cost)
        alive, best = 0, _cheapest(totals, count)
        while alive < CHAINS and totals[best] <= least + HOPELESS:
            for earlier in range(node):
                grown[alive, earlier] = chains[parents[best], earlier]
            grown[alive, node], costs[alive], bends[alive] = ends[best], totals[best], turns[best]
            alive += 1
            _rule_out_like(best, totals, ends, steps, count, SAME_RADII * widest)
            best = _cheapest(totals, count)
        chains, grown = grown, chains
    return chains[:alive], costs[:alive]


@inner
def _cheapest(totals: Reals, count: int) -> int:
    best = 0
    for choice in range(count):
        if totals[choice] < totals[best]:
            best = choice
    return best


@inner
def _rule_out_like(best: int, totals: Reals, ends: Points, steps: Points, count: int, near_px: float) -> None:
    for choice in range(count):
        apart = ends[choice] - ends[best] + (steps[choice] - steps[best]) * 0.5
        if apart.real**2 + apart.imag**2 < near_px**2:
            totals[choice] = 1e18


@inner
def _overlap(line: Points, radii: Reals, node: int, point: complex) -> float:
    """How deep a node at this point lies in those well before it: from 0, touching, to 1."""
    deepest = 0.0
    for earlier in range(node - NEIGHBOURS):
        reach, step = radii[node] + radii[earlier], point - line[earlier]
        if step.real**2 + step.imag**2 < reach**2:
            deepest = max(deepest, 1 - size(step) / reach)
    return deepest


@inner
def depth_at(depths: Depths, point: complex) -> float:
    rows, columns = depths.shape
    x, y = min(max(point.real, 0.0), columns - 1.001), min(max(point.imag, 0.0), rows - 1.001)
    left, top = np.uint32(x), np.uint32(y)
    right, bottom = np.uint32(left + 1), np.uint32(top + 1)
    upper = depths[top, left] * (right - x) + depths[top, right] * (x - left)
    lower = depths[bottom, left] * (right - x) + depths[bottom, right] * (x - left)
    return float(upper + (lower - upper) * (y - top))
