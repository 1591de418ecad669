"""Lays a chain of the worm's length and widths through a mask, in the few ways that fit best."""

import numpy as np

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.posture.curves import scaled, size, squared
from tracker.analysis.posture.filters import Singles, value_at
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
# A choice is a chain and a turn. Its key holds its cost and, in the lowest 7 bits, its number.
CHOICES, KEYS_PER_COST, STRUCK = 128, 1024, np.int32(1 << 30)


@compiled
def chains_from(
    depths: Singles, tip: complex, heading: complex, link_px: float, radii: Reals, dearest: float
) -> tuple[Points, Reals]:
    """Rows of NODES points from this tip, and the cost of each, the lowest first and all under `dearest`."""
    chains, grown = np.empty((CHAINS, NODES), np.complex128), np.empty((CHAINS, NODES), np.complex128)
    costs, bends = np.empty(CHAINS), np.empty(CHAINS)
    steps, totals = np.empty(CHOICES, np.complex128), np.empty(CHOICES)
    keys, xs, ys = np.empty(CHOICES, np.int32), np.empty(CHOICES, np.float32), np.empty(CHOICES, np.float32)
    per_slack, same_px = 1 / (SLACK_RADII * radii[NODES // 2]), SAME_RADII * radii[NODES // 2]
    chains[0, 0], costs[0], bends[0], alive = tip, 0, 0, 1
    for node in range(1, NODES):
        limit, best = min(dearest, STRUCK / CHOICES / KEYS_PER_COST), int(STRUCK)
        for choice in range(CHOICES):
            keys[choice], xs[choice], ys[choice] = STRUCK, 0, 0
        for chain in range(alive):
            line = chains[chain]
            last = line[node - 1]
            ahead = last - line[node - 2] if node > 1 else heading * link_px
            first, beyond = _within_reach(line, radii, node, last + ahead, link_px)
            for way in range(WAYS):
                step, turn = ahead * TURNED[way], TURNS_RAD[way]
                out = (radii[node] - value_at(depths, last + step)) * per_slack
                cost = costs[chain] + (out * out if out > 0 else LOOSE_COST * min(out * out, 1.0))
                change = turn - bends[chain]
                cost += BEND_COST * turn * turn + BEND_CHANGE_COST * change * change
                if cost < limit:
                    overlap = 0.0  # from 0, touching, to 1
                    for earlier in range(first, beyond):
                        apart = size(last + step - line[earlier]) / (radii[node] + radii[earlier])
                        overlap = max(overlap, 1 - apart)
                    choice, cost = chain * WAYS + way, cost + OVERLAP_COST * overlap * overlap
                    if cost < limit:
                        aim, limit = last + scaled(step, 1.5), min(limit, cost + HOPELESS)
                        steps[choice], totals[choice], xs[choice], ys[choice] = step, cost, aim.real, aim.imag
                        keys[choice] = int(cost * KEYS_PER_COST) * CHOICES + choice
                        best = min(best, keys[choice])
        alive = 0
        while alive < CHAINS and best < STRUCK and totals[best % CHOICES] < limit:
            best %= CHOICES
            parent = best // WAYS
            for earlier in range(node):
                grown[alive, earlier] = chains[parent, earlier]
            grown[alive, node] = chains[parent, node - 1] + steps[best]
            costs[alive], bends[alive], alive = totals[best], TURNS_RAD[best % WAYS], alive + 1
            best = _cheapest_apart(keys, xs, ys, complex(xs[best], ys[best]), same_px)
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
def _cheapest_apart(keys: Whole, xs: Singles, ys: Singles, aim: complex, same_px: float) -> int:
    """Strikes out the choices that are like this aim, and returns the least key of the others."""
    x, y, square, least = np.float32(aim.real), np.float32(aim.imag), np.float32(same_px * same_px), STRUCK
    for i in range(len(keys)):
        is_like = (xs[i] - x) * (xs[i] - x) + (ys[i] - y) * (ys[i] - y) < square
        keys[i] = max(keys[i], np.int32(STRUCK * is_like))
        least = min(least, keys[i])
    return int(least)
