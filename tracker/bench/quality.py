"""Whether a recording is worth keeping, and why."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tracker.recording.reader import Recording
from tracker.recording.schema import Ending


class Grade(IntEnum):
    GOOD = 0
    DOUBTFUL = 1
    POOR = 2


class Limits(NamedTuple):
    good: float
    doubtful: float

    def grade(self, value: float) -> Grade:
        return Grade((value > self.good) + (value > self.doubtful))


SPOILT_SHARE = Limits(0.02, 0.1)
GAP_S = Limits(2, 10)


class Finding(NamedTuple):
    grade: Grade
    text: str


ENDINGS = {
    Ending.STOPPED: Finding(Grade.DOUBTFUL, "Ended early"),
    Ending.DISK_FULL: Finding(Grade.POOR, "Cut short by a full disk"),
    Ending.ERROR: Finding(Grade.POOR, "Cut short by an error"),
    Ending.INTERRUPTED: Finding(Grade.POOR, "Interrupted, or still being recorded"),
}


@dataclass(frozen=True)
class Quality:
    findings: tuple[Finding, ...]

    @property
    def grade(self) -> Grade:
        return max(finding.grade for finding in self.findings)


def judge_quality(recording: Recording) -> Quality:
    """Always tells the share found, the gaps and edge contact, and anything else only if it happened."""
    summary = recording.summary()
    frames = max(summary.frames, 1)
    found_share, edge_share = summary.found / frames, summary.touching_edge / frames
    gap_s = _longest_gap_s(recording, summary.dropped)
    findings = [
        Finding(
            SPOILT_SHARE.grade((frames - summary.found) / frames),
            f"Worm found in {found_share:.1%} of frames",
        ),
        Finding(GAP_S.grade(gap_s), f"Longest gap {gap_s:.1f} s" if gap_s else "No gaps"),
        Finding(
            SPOILT_SHARE.grade(edge_share),
            f"At the picture's edge in {edge_share:.1%}" if edge_share else "Never at the picture's edge",
        ),
    ]
    spoilt = {"Touching another worm in": summary.touching_other, "Frames dropped:": summary.dropped}
    if recording.metadata.get("calibration"):
        spoilt["Position unknown in"] = summary.unknown_position
    findings += [
        Finding(SPOILT_SHARE.grade(count / frames), f"{what} {count} of {summary.frames + summary.dropped}")
        for what, count in spoilt.items()
        if count
    ]
    if summary.maybe_other_animal:
        findings.append(Finding(Grade.DOUBTFUL, "May have changed to another worm"))
    if kinds := dict.fromkeys(fault.kind for fault in summary.faults):
        findings.append(Finding(Grade.DOUBTFUL, f"Faults: {', '.join(kinds)}"))
    if summary.ending in ENDINGS:
        findings.append(ENDINGS[summary.ending])
    return Quality(tuple(findings))


def _longest_gap_s(recording: Recording, dropped: int) -> float:
    """With no worm, or no frame. Counted in frames that were due, so that the camera's jitter is no gap."""
    due = np.cumsum(recording.column("dropped_before") + 1)
    after_last = len(recording) + dropped + 1
    seen = np.concatenate([[0], due[recording.column("found")], [after_last]])
    return float((np.diff(seen).max() - 1) / recording.metadata["rate_hz"])
