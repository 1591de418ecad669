"""When the worm in view may be another animal."""

import pytest

from tracker.capture.identity import Identity
from tracker.finding.found import Box, Found

ALONE, TOUCHING = (Found(Box(0, 0, 9, 9), (4, 4), 50, False, touches) for touches in (False, True))


@pytest.mark.parametrize(
    ("frames", "events"),
    [
        ("aa.aa", []),
        ("aa....aa", [(0.5, "worm lost"), (3, "worm found")]),
        ("aattttaattttaa", []),
        ("aattttttt", []),
        ("aatttttaa", [(3.5, "worms parted")]),
        ("aatt.ttaa", [(3.5, "worms parted")]),
        ("aatttt...aa", [(2.5, "worm lost"), (4.5, "worm found")]),
    ],
)
def test_identity_is_in_doubt_after_a_loss_or_a_long_contact(frames, events):
    """Each letter is half a second: alone, touching another, or out of sight."""
    told, doubts = [], []
    identity = Identity(1.25, lambda time_s, kind, message: told.append((time_s, kind)))
    for index, letter in enumerate(frames):
        identity.see(index / 2, {"a": ALONE, "t": TOUCHING, ".": None}[letter])
        doubts.append(identity.is_in_doubt)
    assert told == events
    assert doubts == [bool(events) and index / 2 >= events[-1][0] for index in range(len(frames))]
