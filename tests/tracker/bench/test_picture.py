import cv2
import numpy as np
import pytest

from tests.shared import DATA, needs_shared
from tests.simulation import simulated_rig
from tracker.bench.picture import Flaw, PictureWatch, picture_flaws
from tracker.devices import rig_devices
from tracker.finding.finder import WormFinder


@pytest.fixture(scope="module")
def good():
    with rig_devices(simulated_rig(), fast=True).camera as camera:
        return camera.grab(1).image


@pytest.mark.parametrize("bit_depth", [8, 12])
@pytest.mark.parametrize(
    ("spoil", "flaws"),
    [
        (lambda image: image, []),
        (lambda image: 255 - image, []),
        (lambda image: image * 1.7, [Flaw.SATURATED]),
        (lambda image: image / 10, [Flaw.DARK]),
        (lambda image: image / 10 + 120, [Flaw.FAINT]),
        (lambda image: cv2.GaussianBlur(image, (0, 0), 8), [Flaw.BLURRED]),
    ],
)
def test_names_what_is_wrong(good, spoil, flaws, bit_depth):
    image = np.clip(spoil(good.astype(float)), 0, 255) * (2**bit_depth - 1) / 255
    image = image.astype(np.uint8 if bit_depth == 8 else np.uint16)
    assert picture_flaws(image, bit_depth, WormFinder().find(good)) == flaws


def test_one_bad_frame_raises_no_alarm_but_three_do(good):
    watch, white = PictureWatch(), np.full_like(good, 255)
    looks = [watch.look(image, 8, None) for image in (good, white, good, white, white)]
    assert looks == [[], [], [], [], [Flaw.SATURATED]]


@needs_shared
@pytest.mark.parametrize("clip", ["wormspy-tracking/clip.avi", "wenlab-darkfield/clip.mp4"])
def test_good_real_footage_raises_no_alarm(clip):
    video, finder, watch = cv2.VideoCapture(str(DATA / clip)), WormFinder(), PictureWatch()
    images = [video.read()[1][..., 0].copy() for _ in range(300)][150::5]
    found = [finder.find(image) for image in images]
    assert any(found)
    assert not any(watch.look(image, 8, worm) for image, worm in zip(images, found, strict=True))
