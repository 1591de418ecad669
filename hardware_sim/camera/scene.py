"""What the simulated camera sees from a given stage position, and the truth about it."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from drivers.camera import Image
from drivers.geometry import Vector
from hardware_sim.animal.replay import ReplayedWorm, read_postures
from hardware_sim.animal.worm import Worm
from hardware_sim.camera.body import Body
from hardware_sim.camera.plate import Plate
from hardware_sim.faults import FaultKind, Faults
from hardware_sim.settings import SimSettings

FURTHEST_PUT_UM = 5000
CHANGED_ZOOM = 1.3


@dataclass(frozen=True)
class Truth:
    centroid_um: Vector  # of the worm's silhouette, on the plate
    centroid_px: Vector
    off_centre_um: float
    whole_worm_in_view: bool
    blur_px: float
    midline_um: NDArray[np.complex128]  # 49 points from head to tail, x + iy on the plate
    midline_px: NDArray[np.complex128]
    behaviour: str  # forward, backward, pause, omega or coil


class Scene:
    def __init__(self, settings: SimSettings, faults: Faults, start_s: float) -> None:
        self._settings = settings
        self._faults = faults
        self._start_s = start_s
        self._rng = np.random.default_rng(settings.seed)
        self._px_per_um = cmath.rect(settings.px_per_mm / 1000, -math.radians(settings.rotation_deg))
        self.worm = _worm(settings)
        width_px = self.worm.width_um * settings.px_per_mm / 1000
        self._body = Body(width_px, self._rng)
        self._plate = Plate(settings, groove_radius_px=0.65 * width_px)
        self._times_moved = 0

    def render(self, time_s: float, from_um: Vector, to_um: Vector) -> tuple[Image, Truth]:
        """The light of one exposure, in which the stage went from one position to another."""
        width_px, height_px = self._settings.width_px, self._settings.height_px
        if self._faults.struck(FaultKind.WORM_MOVED, time_s) > self._times_moved:
            self._times_moved += 1
            distance_um = FURTHEST_PUT_UM * math.sqrt(self._rng.random())
            self.worm.shift(cmath.rect(distance_um, self._rng.uniform(0, math.tau)))
        midline_um = self.worm.midline_um(time_s - self._start_s)[::2]
        self._plate.press_grooves(map(self._to_px, self.worm.trail))
        self.worm.trail.clear()

        stage_um = (from_um + to_um) * 0.5
        corner_px = self._to_px(complex(stage_um)) - complex(width_px - 1, height_px - 1) / 2
        image = self._plate.view(corner_px, width_px, height_px)
        midline_px = self._to_px(midline_um) - corner_px
        centroid_px, in_view = self._body.draw(image, midline_px)
        smear_px = self._to_px(complex(to_um - from_um))
        centroid_um = _vector(self._mirror(centroid_px + corner_px) / self._px_per_um)
        place = centroid_um, _vector(centroid_px), abs(centroid_um - stage_um), in_view, abs(smear_px)
        truth = Truth(*place, midline_um, midline_px, self.worm.bout.name)
        return self._tamper(_smear(image, smear_px), time_s), truth

    def _to_px[Points: (complex, Image)](self, plate_um: Points) -> Points:
        return self._mirror(plate_um * self._px_per_um)

    def _mirror[Points: (complex, Image)](self, points: Points) -> Points:
        return points.conjugate() if self._settings.mirrored else points

    def _tamper(self, image: Image, time_s: float) -> Image:
        turned = self._faults.struck(FaultKind.CAMERA_TURNED, time_s)
        zoomed = self._faults.struck(FaultKind.ZOOM_CHANGED, time_s)
        if not turned and not zoomed:
            return image
        height_px, width_px = image.shape
        middle_px = (width_px - 1) / 2, (height_px - 1) / 2
        matrix = cv2.getRotationMatrix2D(middle_px, 180 * turned, CHANGED_ZOOM**zoomed)
        return cv2.warpAffine(image, matrix, (width_px, height_px))


def _worm(settings: SimSettings) -> Worm | ReplayedWorm:
    worm = Worm(settings.animal(), settings.seed)
    if settings.replay is None:
        return worm
    postures = read_postures(settings.replay)
    return ReplayedWorm(postures, settings.replay_rate_hz, worm.length_um, worm.width_um, settings.seed)


def _smear(image: Image, smear_px: complex) -> Image:
    if abs(smear_px) < 1:
        return image
    reach = math.ceil(max(abs(smear_px.real), abs(smear_px.imag)) / 2)
    points = np.linspace(-smear_px / 2, smear_px / 2, 16 * reach)
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    np.add.at(kernel, (np.rint(points.imag).astype(int) + reach, np.rint(points.real).astype(int) + reach), 1)
    return cv2.filter2D(image, -1, kernel / len(points))


def _vector(point: complex) -> Vector:
    return Vector(point.real, point.imag)
