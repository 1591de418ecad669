"""Worms whose posture is known, as crops and as recordings."""

from functools import cache

import cv2
import h5py
import numpy as np

from drivers.clock import VirtualClock
from hardware_sim.animal.worm import Worm
from hardware_sim.camera.body import Body
from hardware_sim.settings import WormTraits
from tests.shared import DATA
from tracker.analysis.posture.curves import lengths, resampled
from tracker.analysis.posture.film import Film
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending, FrameRow

AGAR = 0.8


@cache
def crawl(frames=24, rate_hz=2, seed=1, **traits):
    """True midlines, in body lengths."""
    worm = Worm(WormTraits(**traits), seed)
    return np.array([worm.midline_um(frame / rate_hz)[::2] for frame in range(frames)]) / worm.length_um


def drawn(midline, length_px=150, margin_px=14):
    """The light of a crop, 0 to 1, and the midline in it."""
    line = midline * length_px
    line = line - complex(line.real.min(), line.imag.min()) + margin_px * (1 + 1j)
    light = np.full((int(line.imag.max()) + margin_px, int(line.real.max()) + margin_px), AGAR, np.float32)
    Body(length_px / 16, np.random.default_rng(0)).draw(light, line)
    return light, line


def exposed(light, top=255, seed=0):
    noisy = light + np.random.default_rng(seed).normal(0, 0.01, light.shape)
    return (noisy.clip(0, 1) * top).astype(np.uint8 if top < 256 else np.uint16)


def crops_of(midlines, **size):
    lights, lines = zip(*(drawn(midline, **size) for midline in midlines), strict=True)
    return [exposed(light, seed=seed) for seed, light in enumerate(lights)], np.array(lines)


def film_of(crops, rate_hz=2):
    never, nowhere = np.zeros(len(crops), bool), np.full(len(crops), complex(np.nan, np.nan))
    time_s = np.arange(len(crops)) / rate_hz
    return Film(lambda rows: (crops[row] for row in rows), time_s, ~never, never, never, nowhere)


def save(path, crops, calibration=None, changes=None):
    """A recording of these crops, each with its corner at 0, 0. `changes` gives some frames other columns."""
    metadata = {
        "start_time": "2027-01-02T09:30:00+01:00",
        "camera": {"width_px": 401, "height_px": 301},
        "calibration": calibration,
        "experiment": {"strain": "N2", "worm_id": "7"},
    }
    clock = VirtualClock()
    saver = Saver(path, metadata, clock)
    for frame, crop in enumerate(crops):
        row = FrameRow(frame / 2, crop is not None)
        if crop is not None:
            x, y = crop.shape[1] / 2, crop.shape[0] / 2
            row = row._replace(centroid_x_px=x, centroid_y_px=y, x_um=x, y_um=y)
        assert saver.add_frame(row._replace(**(changes or {}).get(frame, {})), crop, None)
        clock.sleep(0.5)
    saver.close(Ending.FINISHED)
    return path


def errors(midlines, truths):
    """The mean distance between points of the same number, in body lengths."""
    return np.abs(midlines - truths).mean(axis=-1) / lengths(truths)


def is_backwards(midlines, truths):
    return errors(midlines[..., ::-1], truths) < errors(midlines, truths)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def redrawn(midline_px, widths_px, shape):
    """The pixels that lie within half a width of the midline."""
    along, finely = np.arange(len(midline_px)), np.arange(4 * len(midline_px) - 3) / 4
    y, x = np.indices(shape)
    distances = np.abs((x + 1j * y)[..., None] - np.interp(finely, along, midline_px))
    return (distances <= np.interp(finely, along, widths_px) / 2).any(axis=-1)


def wormpose(frames):
    """Real crops at 15 Hz, and the WormPose authors' midlines; NaN where they have none."""
    folder = DATA / "wormpose-sample"
    with h5py.File(folder / "features.h5") as file:
        lines = file["skeletons"][:][frames].astype(float) @ (1, 1j)
    references = [resampled(line) if np.isfinite(line).all() else line[:49] * np.nan for line in lines]
    crops = [cv2.imread(str(folder / f"{frame:05d}.png"), cv2.IMREAD_GRAYSCALE) for frame in frames]
    return crops, np.array(references)


def distances_to(midline, points):
    """From each point to the nearest place on the midline."""
    starts, steps = midline[:-1], np.diff(midline)
    shares = ((points[:, None] - starts) / steps).real.clip(0, 1)
    return np.abs(points[:, None] - starts - shares * steps).min(axis=1)
