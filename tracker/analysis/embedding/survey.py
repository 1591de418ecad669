"""Which of the named files can be used, and when each shows a worm."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from drivers.errors import InputError, WormtrackError
from tracker.analysis.embedding.steps import Rows, is_too_slow, period_s
from tracker.analysis.sources import Paths, find_sources, is_other_hdf5
from tracker.analysis.tables.columns import DETAILS
from tracker.analysis.tables.labels import one_spelling
from tracker.analysis.track import Flags, Reals
from tracker.recording.reader import open_recording


@dataclass(frozen=True)
class Survey:
    path: Path
    key: str  # the same for a copy, wherever it lies
    time_s: Reals
    found: Flags
    has_scale: bool
    details: dict[str, str]
    quality: dict[str, float]

    @property
    def frames(self) -> Rows:
        """Those with a worm."""
        return np.flatnonzero(self.found)


@dataclass
class Fates:
    """The files that were not fully used, each with its reason."""

    failed: dict[Path, str] = field(default_factory=dict)
    left_out: dict[Path, str] = field(default_factory=dict)  # through no fault
    without_behaviour: dict[Path, str] = field(default_factory=dict)  # these gave poses only
    without_colours: dict[Path, str] = field(default_factory=dict)  # in the report

    def lines(self) -> list[str]:
        return [
            *(f"Left out {path}: {why}." for path, why in self.left_out.items()),
            *(f"No behaviour from {path}: {why}." for path, why in self.without_behaviour.items()),
            *(f"The report lacks colours for {path}: {why}." for path, why in self.without_colours.items()),
            *(f"Error: {'' if path.name in why else f'{path}: '}{why}" for path, why in self.failed.items()),
        ]

    def refusal(self, message: str = "None of the files is a readable recording of a worm.") -> InputError:
        return InputError("\n".join([message, *self.lines()]))

    def note_no_sequence(self, survey: Survey, step_s: float) -> None:
        self.without_behaviour[survey.path] = (
            f"its frames are {period_s(survey.time_s):.3g} s apart, and the model's time step is {step_s:g} s"
            if is_too_slow(survey.time_s, step_s)
            else f"it never shows the worm for 12 steps of {step_s:g} s without a gap"
        )


def surveys_of(paths: Paths, fates: Fates) -> list[Survey]:
    sources = find_sources(paths)
    fates.left_out |= {path: f"it was rejected ({reason})" for path, reason in sources.rejected.items()}
    surveys: dict[str, Survey] = {}
    for path in sources.kept:
        try:
            survey = _survey(path)
        except WormtrackError as error:
            if is_other_hdf5(path):
                fates.left_out[path] = "it is not a recording"
            else:
                fates.failed[path] = str(error)
            continue
        if not survey.found.any():
            fates.left_out[path] = "no worm was found in it"
        elif (first := surveys.setdefault(survey.key, survey)) is not survey:
            fates.left_out[path] = f"it is a copy of {first.path}"
    if not surveys:
        raise fates.refusal()
    return list(surveys.values())


def animals_of(surveys: list[Survey]) -> list[tuple[str, str]]:
    """The strain and id of each recording's animal, however they were spelled that day."""
    strains, _ = one_spelling([survey.details["strain"] for survey in surveys])
    ids, _ = one_spelling([survey.details["worm_id"] or str(survey.path) for survey in surveys])
    return list(zip(strains, ids, strict=True))


def _survey(path: Path) -> Survey:
    with open_recording(path) as recording:
        metadata, summary = recording.metadata, recording.summary()
        time_s, found = recording.column("time_s"), recording.column("found")
    start_time = str(metadata.get("start_time", ""))
    known = (metadata.get("experiment") or {}) | {
        "file": path,
        "start_time": start_time,
        "day": start_time[:10],
    }
    quality = {
        "frames": summary.frames,
        "duration_s": summary.duration_s,
        "complete": int(summary.complete),
        "after_loss_share": summary.maybe_other_animal / max(summary.frames, 1),
    }
    key = hashlib.sha256(json.dumps(metadata).encode() + time_s.tobytes() + found.tobytes()).hexdigest()
    details = {name: str(known.get(name, "")) for name in DETAILS}
    return Survey(path, key, time_s, found, bool(metadata.get("calibration")), details, quality)
