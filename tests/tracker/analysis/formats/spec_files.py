"""What each of the specification's test files holds, worked out from its text and its comments."""

import numpy as np

from drivers.errors import InputError
from tests.shared import DATA
from tracker.analysis.formats.wcon.reader import read_wcon

TESTS = DATA / "wcon-spec" / "tests"
REAL = DATA / "owmd-wcon" / "example.wcon"

# By how the path starts; the first that fits counts. The number of worms, then the last worm's last time
# in s, its centroid in mm, and its head (or first point) in mm.
EXPECTED = {
    "data/centroids": (1, 1, 0.4 + 0.9j, None),
    "data/centroid": (1, 0, 0.3 + 1j, None),
    "data/offsets": (1, 1, 2 + 1.7j, None),
    "data/spine-head-right": (1, 0, 2 + 1.7j, 2.4 + 2.3j),
    "data/spine": (1, 0, 2 + 1.7j, 1.6 + 1.1j),
    "data/p": (1, 0, 2 + 1.7j, 1.6 + 1.1j),
    "data/two-ids": (2, 0, 1.9 + 9.9j, None),
    "data/two-times": (1, 1, 2.1 + 1.6j, None),
    "data/": (1, 0, 2 + 1.7j, None),
    "examples/all_movements": (6, 3, 4 + 2j, None),
    "examples/all_times": (6, 26, -7.5 - 2.5j, None),
    "examples/count_animals": (3, 2, -5 + 3.5j, None),
    "intermediate": (2, 1, 1.5j, 1j),
    "maximal": (1, 1.3, 3.5 + 4.2j, None),
    "metadata/": (1, 0, 0, None),
    "minimal": (0, None, None, None),
    "multiworm": (23, 1.4, None, 1215.11 + 234_890j),
    "offset_and_centroid": (2, 0.1, 7.1 + 5.9j, None),
    "offset_no_centroid_yes": (2, 0.1, 7.1 + 5.9j, None),
    "offset_": (2, 0.1, 7.05 + 5.85j, None),
    "perimeter_points": (2, 0.1, 7.05 + 5.85j, None),
    "units/custom": (1, 2, 0, None),
    "units/length": (1, 0, 304.8 - 304.8j, None),
    "units/si": (1, 3, 0, None),
    "units/time": (1, 172_800, 0, None),
    "units/": (1, 0, 0, None),
}
# Worm 1 is given twice at 1.3 s, once with an origin 5 m away. The specification forbids that.
DEFECTS = {"minimax": "worm '1' has two different positions at 1.3 s"}


def spec_files():
    return sorted(path for path in TESTS.rglob("*") if path.is_file())


def verdict(path):
    """One of read, refused (for its real defect) and wrong."""
    name = path.relative_to(TESTS).as_posix()
    defect = next((words for start, words in DEFECTS.items() if name.startswith(start)), None)
    try:
        tracks = read_wcon(path)
    except InputError as error:
        return "refused" if defect and defect in str(error) else "wrong"
    if defect:
        return "wrong"
    worms, *last = next(values for start, values in EXPECTED.items() if name.startswith(start))
    if len(tracks) != worms or not worms:
        return "read" if len(tracks) == worms else "wrong"
    track = tracks[-1]
    got = track.time_s[-1], track.centroid_um[-1] / 1000, track.midline_um[-1, 0] / 1000
    is_right = all(wanted is None or np.isclose(one, wanted) for one, wanted in zip(got, last, strict=True))
    return "read" if is_right else "wrong"
