import subprocess
import sys

import numpy as np
import pytest

from drivers.errors import InputError
from tracker.finding.finder import WormFinder


def test_refuses_an_unknown_method():
    with pytest.raises(InputError, match=r"'best'\. Use 'auto' or 'published'"):
        WormFinder("best")


@pytest.mark.parametrize("point_px", [(1,), "xy", 3, (float("nan"), 0)])
def test_refuses_a_bad_point(point_px):
    with pytest.raises(InputError, match="two numbers"):
        WormFinder(start_px=point_px)


@pytest.mark.parametrize("method", ["auto", "published"])
@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (None, "NumPy array"),
        (np.zeros((4, 4, 3), np.uint8), "one grey image"),
        (np.zeros((0, 4), np.uint8), "one grey image"),
        (np.zeros((4, 4)), "float64"),
    ],
)
def test_refuses_a_bad_frame(method, frame, message):
    with pytest.raises(InputError, match=message):
        WormFinder(method).find(frame)


@pytest.mark.parametrize("method", ["auto", "published"])
@pytest.mark.parametrize("level", [0, 90, 255])
def test_a_uniform_frame_has_no_worm(method, level):
    assert WormFinder(method).find(np.full((48, 64), level, np.uint8)) is None


def test_loads_no_heavy_library():
    code = "import sys, tracker.finding.finder; print({'numba', 'scipy', 'skimage'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
