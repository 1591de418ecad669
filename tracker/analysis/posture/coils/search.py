"""Lays a chain of the worm's length and widths through a mask, in the few ways that fit best."""

import numpy as np

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.posture.curves import size, squared
from tracker.analysis.posture.filters import Singles
from tracker.analysis.posture.pixels import Whole
from tracker.analysis.track import Points, Reals

NODES = 25
NEIGHBOURS = 3  # before a node, which overlap it even in a straight body
CHAINS = 14  # that are kept at each step
WAYS = 9  # that a chain may turn at a node
TURNS_RAD = np.linspace(-0.96, 0.96, WAYS)
TURNED = np.exp(1j * TURNS_RAD)
SLACK_RADII = 0.25  # by which the body may stick out of the mask at a cost of 1
LOOSE_COST = 0.3  # of a node that lies along no part of the outline
OVERLAP_COST = 2.5  # of a node that lies wholly on an earlier one
BEND_COST, BEND_CHANGE_COST = 0.8, 0.8  # for each square radian
HOPELESS = 12  # more than the best chain
SAME_RADII = 0.45  # chains that end this near to each other, and head the same way, are one


@compiled
def chains_from(
    depths: Singles, tip: complex, heading: complex, link_px: float, radii: Reals, dearest: float
) -> tuple[Points, Reals]:
    """Rows of NODES points from this tip, and the cost of each, the lowest first. None is dearer than so."""
    chains, grown = np.empty((CHAINS, NODES), np.complex128), np.empty((CHAINS, NODES), np.complex128)
    costs, bends = np.empty(CHAINS), np.empty(CHAINS)
    # A choice is a chain and a turn. `left` lists those that are still in the running.
    steps, aims = np.empty(CHAINS * WAYS, np.complex128), np.empty(CHAINS * WAYS, np.complex128)
    totals, left = np.empty(CHAINS * WAYS), np.empty(CHAINS * WAYS, np.int32)
    per_slack, same_px = 1 / (SLACK_RADII * radii[NODES // 2]), SAME_RADII * radii[NODES // 2]
    chains[0, 0], costs[0], bends[0], alive = tip, 0, 0, 1
    for node in range(1, NODES):
        count, best, least = 0, 0, dearest
        for chain in range(alive):
            line = chains[chain]
            last = line[node - 1]
            ahead = last - line[node - 2] if node > 1 else heading * link_px
            first, beyond = _within_reach(line, radii, node, last + ahead, link_px)
            for way in range(WAYS):
                step, turn = ahead * TURNED[way], TURNS_RAD[way]
                out = (radii[node] - depth_at(depths, last + step)) * per_slack
                cost = costs[chain] + (out * out if out > 0 else LOOSE_COST * min(out * out, 1.0))
                change = turn - bends[chain]
                cost += BEND_COST * turn * turn + BEND_CHANGE_COST * change * change
                if cost < min(least + HOPELESS, dearest):
                    overlap = 0.0  # from 0, touching, to 1
                    for earlier in range(first, beyond):
                        apart = size(last + step - line[earlier]) / (radii[node] + radii[earlier])
                        overlap = max(overlap, 1 - apart)
                    choice, cost = chain * WAYS + way, cost + OVERLAP_COST * overlap * overlap
                    steps[choice], aims[choice], totals[choice] = step, last + step * 1.5, cost
                    left[count], count = choice, count + 1
                    if cost < least:
                        best, least = choice, cost
        alive, limit = 0, min(least + HOPELESS, dearest)
        while alive < CHAINS and count and least < dearest:
            parent = best // WAYS
            for earlier in range(node):
                grown[alive, earlier] = chains[parent, earlier]
            grown[alive, node] = chains[parent, node - 1] + steps[best]
            costs[alive], bends[alive], alive = totals[best], TURNS_RAD[best % WAYS], alive + 1
            count, best = _rule_out(left[:count], totals, aims, aims[best], same_px, limit)
        chains, grown = grown, chains
    return chains[:alive], costs[:alive]


@inner
def _within_reach(line: Points, radii: Reals, node: int, point: complex, stray_px: float) -> tuple[int, int]:
    """The range of earlier nodes that this one could overlap, if it lies within `stray_px` of the point."""
    first, beyond = NODES, 0
    for earlier in range(node - NEIGHBOURS):
        reach = radii[node] + radii[earlier] + stray_px
        if squared(point - line[earlier]) < reach * reach:
            first, beyond = min(first, earlier), earlier + 1
    return first, beyond


@inner
def _rule_out(
    left: Whole, totals: Reals, aims: Points, aim: complex, same_px: float, dearest: float
) -> tuple[int, int]:
    """Drops the choices that are too dear, or like this aim. Returns how many are left, and the cheapest."""
    count, best, least = 0, 0, dearest
    for choice in left:
        left[count] = choice
        total = totals[choice] if squared(aims[choice] - aim) >= same_px * same_px else 1e18
        count += total < dearest
        if total < least:
            best, least = choice, total
    return count, best


@inner
def depth_at(depths: Singles, point: complex) -> float:
    rows, columns = depths.shape
    x, y = min(max(point.real, 0.0), columns - 1.001), min(max(point.imag, 0.0), rows - 1.001)
    left, top = np.uint32(x), np.uint32(y)
    right, bottom = np.uint32(left + 1), np.uint32(top + 1)
    upper = depths[top, left] * (right - x) + depths[top, right] * (x - left)
    lower = depths[bottom, left] * (right - x) + depths[bottom, right] * (x - left)
    return float(upper + (lower - upper) * (y - top))
