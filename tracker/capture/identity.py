"""Whether the worm in view is still the one that the recording began with."""

import math
from collections.abc import Callable

from tracker.finding.found import Found

LONGEST_SAFE_CONTACT_S = 2  # in less, one body does not come to lie where the other was


class Identity:
    """Once in doubt, always in doubt. `note` takes the time, kind and message of an event."""

    def __init__(self, lost_after_s: float, note: Callable[[float, str, str], None]) -> None:
        self.is_in_doubt = False
        self._lost_after_s = lost_after_s
        self._note = note
        self._seen_s = self._touching_since_s = math.nan
        self._is_lost = False

    def see(self, time_s: float, found: Found | None) -> None:
        gap_s = time_s - self._seen_s
        if found is None:
            if gap_s > self._lost_after_s and not self._is_lost:
                self._is_lost = True
                self._note(self._seen_s, "worm lost", "The worm is out of sight.")
            return
        self._seen_s, self._is_lost = time_s, False
        contact_s = time_s - self._touching_since_s
        if gap_s > self._lost_after_s:
            self._doubt("worm found", f"A worm is in sight after {gap_s:.1f} s.")
        elif contact_s > LONGEST_SAFE_CONTACT_S and not found.touches_other:
            self._doubt("worms parted", f"A worm is alone after touching another for {contact_s:.1f} s.")
        if not found.touches_other:
            self._touching_since_s = math.nan
        elif math.isnan(contact_s):
            self._touching_since_s = time_s

    def _doubt(self, kind: str, reason: str) -> None:
        self.is_in_doubt = True
        self._note(self._seen_s, kind, f"{reason} It may be another animal.")
