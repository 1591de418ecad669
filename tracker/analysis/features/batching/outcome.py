"""What became of each file of a batch, and what to tell the user of it."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from tracker.analysis.features.batching.job import Failure, Row
from tracker.analysis.features.cleaning.quality import QUALITY
from tracker.analysis.features.kinematics.motion import gets_nowhere
from tracker.analysis.features.kinematics.timeline import LEAST_RATE_HZ, STEP_S
from tracker.analysis.tables.columns import QUALITY_PREFIX

FINE_RATE_HZ = 4.9  # from about here, reading between two frames loses next to nothing
FRAME_SLACK = 0.1  # in frame periods; a step that ends so near to a frame loses nothing either
LIKE_RATES = 0.05


@dataclass
class Batch:
    out: Path
    rows: int = 0  # with none, no table is written
    reused: list[Path] = field(default_factory=list)  # done in an earlier run
    left_out: dict[Path, str] = field(default_factory=dict)  # with the reason
    failed: dict[Path, Failure] = field(default_factory=dict)
    without_worm: list[Path] = field(default_factory=list)  # its row has no features
    # The files that each of the `doubts` is about.
    without_midline: list[Path] = field(default_factory=list)
    without_head: list[Path] = field(default_factory=list)
    without_place: list[Path] = field(default_factory=list)
    followed: list[Path] = field(default_factory=list)
    too_slow: list[Path] = field(default_factory=list)
    at_odd_rate: list[Path] = field(default_factory=list)
    with_other_animal: list[Path] = field(default_factory=list)
    with_wrong_scale: list[Path] = field(default_factory=list)

    @property
    def doubts(self) -> dict[str, list[Path]]:
        """Why rows lack features or frames. Each sentence has {} for its files."""
        sentences = (
            (self.without_midline, "There is no midline in {}, so size, shape and bending are missing."),
            (self.without_head, "The head is never known in {}, so reversals, eigenworms and all else that "
                                "needs it are missing. A longer recording of a crawling worm shows it."),
            (self.without_place, "The worm's place is never known in {}, so speeds on the plate are "
                                 "missing."),
            (self.followed, "A stage seems to have followed the worm in {}, so speeds on the plate are "
                            "missing."),
            (self.too_slow, "The frame rate is too low in {}, so reversals, pauses, coils and movement over "
                            "0.5 s are missing. Record at 2 Hz or more."),
            (self.at_odd_rate, "The frame rate of {} lowers mean bending rates and acceleration by 3 to "
                               "10%. Compare worms of one rate, or of 2 Hz, 4 Hz, or 5 Hz and over."),
            (self.with_other_animal, "Only the animal seen longest was measured in {}: there seem to be "
                                     "others."),
            (self.with_wrong_scale, "The calibration was wrong for {}, so frames with no scale were "
                                    "left out."),
        )  # fmt: skip
        return {sentence: files for files, sentence in sentences if files}

    def take_note(self, rows_by_file: dict[Path, list[Row]]) -> None:
        qualities = {file: list(map(_quality, rows)) for file, rows in rows_by_file.items()}
        worms = [worm for some in qualities.values() for worm in some]
        rates_hz = [worm["rate_hz"] for worm in worms if worm["rate_hz"] >= LEAST_RATE_HZ]
        mixes_rates = bool(rates_hz) and max(rates_hz) > (1 + LIKE_RATES) * min(rates_hz)
        self.rows = len(worms)
        for file, some in qualities.items():
            if not some:
                self.left_out[file] = "it holds no worm"
            elif not any(worm["found_share"] > 0 for worm in some):
                self.without_worm.append(file)
            for files in (files for worm in some for files in self._lists_for(worm, mixes_rates)):
                if file not in files[-1:]:
                    files.append(file)

    def _lists_for(self, worm: dict[str, float], mixes_rates: bool) -> list[list[Path]]:
        """Where one cause brings another with it, only the first is told."""
        if not worm["found_share"] > 0:
            return []
        if worm["wrong_scale_share"] > 0 and not worm["midline_share"]:
            return [self.with_wrong_scale]
        headless = self.without_head if worm["midline_share"] else self.without_midline
        placeless = self.followed if gets_nowhere(worm["traction"]) else self.without_place
        cases = (
            (headless, not worm["head_share"]),
            (placeless, not worm["place_share"]),
            (self.too_slow, worm["rate_hz"] < LEAST_RATE_HZ),
            (self.at_odd_rate, mixes_rates and _falls_between_steps(worm["rate_hz"])),
            (self.with_other_animal, worm["maybe_other_animal_share"] > 0),
            (self.with_wrong_scale, worm["wrong_scale_share"] > 0),
        )
        return [files for files, applies in cases if applies]


def _quality(row: Row) -> dict[str, float]:
    return {name: row.get(QUALITY_PREFIX + name, math.nan) for name in QUALITY}


def _falls_between_steps(rate_hz: float) -> bool:
    frames_per_step = rate_hz * STEP_S
    return LEAST_RATE_HZ <= rate_hz < FINE_RATE_HZ and abs(math.remainder(frames_per_step, 1)) > FRAME_SLACK
