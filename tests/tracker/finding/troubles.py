"""Seeded sequences in which a finder may cut its worm, or leave it for another."""

import cmath
import math

import cv2
import numpy as np

from hardware_sim.animal.worm import Worm
from hardware_sim.settings import WormTraits
from tests.tracker.finding.drawing import expose, plate, silhouette
from tracker.finding.found import Box

POINTS = 120


def is_whole(found, cover):
    """Whether the crop holds all of the true body, and is not oversized."""
    body = Box(*cv2.boundingRect((cover > 0.5).view(np.uint8)))
    return bool(found and found.box.holds(body) and max(found.box[2:]) <= 1.6 * max(body[2:]) + 32)


def crawl(seed, length_px, frames, period_s, **traits):
    """Midlines of a simulated animal, frames × points from head to tail."""
    worm = Worm(WormTraits(**traits), seed)
    lines = [worm.midline_um(i * period_s) * length_px / worm.length_um for i in range(frames)]
    along = np.linspace(0, len(lines[0]) - 1, POINTS)
    return np.array([np.interp(along, np.arange(len(line)), line) for line in lines])


def _centred(rng, frames):
    """The lit plate, and a worm that a stage keeps near its middle: midlines and width."""
    length_px = rng.uniform(120, 320)
    side_px = round(1.3 * length_px)
    lines = crawl(int(rng.integers(10**6)), length_px, frames, rng.choice([0.1, 0.5]))
    lines += (1 + 1j) * side_px / 2 - lines.mean(axis=1, keepdims=True)
    return plate(int(rng.integers(100)), (side_px, side_px)), lines, length_px / rng.uniform(12, 17)


def relief(seed, frames=30):
    """DIC or oblique light: one flank is dark and the other bright. Yields frames and true covers."""
    rng = np.random.default_rng(seed)
    light, lines, width_px = _centred(rng, frames)
    shear, gain, absorbed = (
        cmath.rect(1, rng.uniform(0, math.tau)),
        rng.uniform(0.3, 0.7),
        rng.uniform(0, 0.12),
    )
    granules = rng.uniform(0, 0.25)
    for i, line in enumerate(lines):
        cover = silhouette(line, width_px, light.shape)
        depth = cv2.distanceTransform((cover > 0.5).view(np.uint8), cv2.DIST_L2, 5)
        height = cv2.GaussianBlur(np.sqrt(depth * np.maximum(width_px - depth, 0)), (0, 0), 1)
        down, across = np.gradient(height)
        grain = cv2.GaussianBlur(rng.normal(size=light.shape), (0, 0), 1)
        slope = np.tanh(
            0.7 * (across * shear.real + down * shear.imag) + granules * cover * grain / grain.std()
        )
        yield expose(0.65 * light * (1 + gain * slope - absorbed * cover), seed=i), cover


def pale_head(seed, frames=30):
    """A fifth to a third of the body has 8% to 16% of the rest's contrast."""
    rng = np.random.default_rng(seed)
    light, lines, width_px = _centred(rng, frames)
    neck, paleness = round(POINTS * rng.uniform(0.2, 0.33)), rng.uniform(0.08, 0.16)
    for i, line in enumerate(lines):
        cover = silhouette(line, width_px, light.shape)
        head = cv2.GaussianBlur(silhouette(line[:neck], 3 * width_px, light.shape), (0, 0), width_px / 6)
        yield expose(light, 1.2 * cover * (1 - (1 - paleness) * head), seed=i), cover


def cut_in_two(seed, frames=4):
    """The middle of the body lies beyond the frame's top edge."""
    rng = np.random.default_rng(seed)
    length_px, turn_rad, middle = rng.uniform(120, 300), rng.uniform(2, 3.6), rng.uniform(-0.1, 0.1)
    line = np.cumsum(np.exp(1j * turn_rad * (np.linspace(-0.5, 0.5, POINTS) + middle))) * length_px / POINTS
    line += 160 - line.real.mean() - 1j * (line.imag.min() + length_px * rng.uniform(0.05, 0.09))
    for i in range(frames):
        cover = silhouette(line + i, length_px / 14)
        yield expose(plate(seed), cover, seed=i), cover


def meeting(seed, size, darkness=1.0, period_s=0.2):
    """An animal of this relative length and darkness crawls over the one that a stage follows.

    Yields frames, and the true covers of both. They start and end apart.
    """
    rng, frames, length_px, light = np.random.default_rng(seed), round(24 / period_s), 100, plate(seed)
    while True:
        own, other = (crawl(int(rng.integers(10**6)), length_px * s, frames, period_s) for s in (1, size))
        other += own[frames // 2, rng.integers(POINTS)] - other[frames // 2, rng.integers(POINTS)]
        gaps_px = abs(own[:, ::6, None] - other[:, None, ::6]).min(axis=(1, 2))
        if min(gaps_px[: frames // 6].min(), gaps_px[-frames // 12 :].min()) > length_px / 4:
            break
    for i, shift in enumerate(160 + 120j - own.mean(axis=1)):
        covers = silhouette(own[i] + shift, 7), silhouette(other[i] + shift, 7 * size)
        yield expose(light, covers[0], darkness * covers[1], seed=i), *covers
