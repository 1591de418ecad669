"""Which of the named files can be used, and when each shows a worm."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drivers.errors import WormtrackError
from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.steps import WINDOW, Rows, Steps, is_too_slow, period_s, steps_of
from tracker.analysis.features.cleaning.scales import has_wrong_scale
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
    touches: Flags  # the frame's edge, or another animal
    is_stray: Flags  # none is, until strays.py has looked
    may_have_strays: bool
    has_scale: bool
    details: dict[str, str]
    quality: dict[str, float]

    @property
    def frames(self) -> Rows:
        """Those with a worm."""
        return np.flatnonzero(self.found)

    @property
    def place(self) -> Path:
        """For another process, which may have another working folder."""
        return self.path.absolute()

    def steps(self, step_s: float) -> Steps:
        return steps_of(self.time_s, self.found, step_s)

    def why_no_sequence(self, step_s: float) -> str:
        if is_too_slow(self.time_s, step_s):
            apart_s = period_s(self.time_s)
            return f"its frames are {apart_s:.3g} s apart, and the model's time step is {step_s:g} s"
        return f"it never shows the worm for {WINDOW} steps of {step_s:g} s without a gap"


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
        touches = recording.column("touches_edge") | recording.column("touches_other")
        is_rescaled = has_wrong_scale(recording)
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
    return Survey(
        path,
        key=hashlib.sha256(json.dumps(metadata).encode() + time_s.tobytes() + found.tobytes()).hexdigest(),
        time_s=time_s,
        found=found,
        touches=touches,
        is_stray=np.zeros_like(found),
        may_have_strays=bool(summary.maybe_other_animal or summary.touching_other or is_rescaled),
        has_scale=bool(metadata.get("calibration")),
        details={name: str(known.get(name, "")) for name in DETAILS},
        quality=quality,
    )
