"""Drawn and simulated frames whose truth is known."""

import cv2
import numpy as np

from drivers.clock import VirtualClock
from drivers.geometry import Vector
from hardware_sim.camera.scene import Scene
from hardware_sim.camera.sensor import Sensor
from hardware_sim.faults import Faults
from hardware_sim.settings import SimSettings

SHAPE = (240, 320)
FINE = 16  # OpenCV's fixed-point coordinates


def silhouette(midline, width_px, shape=SHAPE):
    """The share of each pixel that a tapered body covers. The midline is x + iy."""
    cover = np.zeros(shape, np.uint8)
    radii = width_px / 2 * (0.25 + 0.75 * np.sin(np.linspace(0, np.pi, len(midline))) ** 0.6)
    for point, radius in zip(midline, radii, strict=True):
        centre = round(point.real * FINE), round(point.imag * FINE)
        cv2.circle(cover, centre, round(radius * FINE), 255, cv2.FILLED, shift=4)
    return cv2.GaussianBlur(cover.astype(np.float32) / 255, (0, 0), 0.6)


def worm(x, y, length_px=90, phase=0.0, heading=0.3, shape=SHAPE):
    angles = heading + 0.8 * np.sin(np.linspace(0, 3 * np.pi, 200) + phase)
    midline = np.cumsum(np.exp(1j * angles)) * length_px / 200
    return silhouette(midline - midline.mean() + complex(x, y), length_px / 14, shape)


def plate(seed=0, shape=SHAPE, vignette=0.3):
    """Unevenly lit agar with dust, from 0 to 1."""
    rng = np.random.default_rng(seed)
    v, u = np.mgrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
    dust = np.zeros(shape, np.float32)
    for x, y in rng.integers(0, shape[::-1], (10, 2)).tolist():
        cv2.circle(dust, (x, y), 1, 0.4, cv2.FILLED)
    return 0.8 * (1 - vignette * (u**2 + v**2) / 2) * (1 - dust)


def expose(light, *shades, bits=8, seed=0):
    """A noisy frame, in which each shade absorbs up to half of the light."""
    for shade in shades:
        light = light * (1 - 0.5 * shade)
    light = np.clip(light + np.random.default_rng(seed).normal(0, 0.01, light.shape), 0, 1)
    return (light * (2**bits - 1)).astype(np.uint8 if bits == 8 else np.uint16)


def centroid(cover):
    moments = cv2.moments(cover)
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


class Simulated:
    """The simulator's plate and camera, with a stage that is simply put where it is wanted."""

    def __init__(self, seed):
        settings = SimSettings(seed=seed)
        self.scene = Scene(settings, Faults(VirtualClock(), ()), start_s=0)
        self._sensor = Sensor(settings, bit_depth=8)
        self._rng = np.random.default_rng(seed)

    def frame_at(self, time_s, stage_um, smear_um=None):
        half_um = (smear_um or Vector(0, 0)) * 0.5
        light, truth = self.scene.render(time_s, stage_um - half_um, stage_um + half_um)
        return self._sensor.read(light, gain=1), truth

    def followed(self, count, period_s):
        """Frames and truths from a stage that stays near the worm, and blurs every third frame."""
        for i in range(count):
            _, truth = self.scene.render(i * period_s, Vector(0, 0), Vector(0, 0))
            stage_um = truth.centroid_um + Vector(*self._rng.normal(0, 50, 2))
            yield self.frame_at(i * period_s, stage_um, Vector(*self._rng.normal(0, 12, 2)) * (i % 3 == 0))
