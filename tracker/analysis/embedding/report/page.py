"""The report: pose and behaviour vectors as 3D maps. page.js draws the points, from the data given here."""

import base64
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.steps import WINDOW
from tracker.analysis.embedding.inputs.survey import Survey, animals_of
from tracker.analysis.embedding.report.colouring import MEASURES
from tracker.analysis.embedding.report.sample import Points, Sample
from tracker.analysis.embedding.report.umap import umap
from tracker.analysis.pages.page import write_page
from tracker.analysis.pages.parts import GREY, Bullets, Chart, Fact, Facts, Part, Section
from tracker.analysis.track import Reals
from tracker.settings.age import days_of

MOST_NOTES = 50
AXIS = {"title": {"text": ""}, "showticklabels": False, "showspikes": False, "zeroline": False}
CAMERA = {"eye": {"x": 1.1, "y": 1.1, "z": 0.7}, "center": {"x": 0, "y": 0, "z": -0.1}}
EMPTY_MAP = {
    "data": [],
    "layout": {
        "height": 640,
        "scene": {"xaxis": AXIS, "yaxis": AXIS, "zaxis": AXIS, "aspectmode": "cube", "camera": CAMERA},
    },
}
HOW_TO_READ = (
    "Drag to turn, scroll to zoom, and rest the pointer on a point to see the worm. "
    "Near points are alike; the axes and long distances mean nothing. Grey points lack the chosen value."
)


class Counts(NamedTuple):
    recordings: int
    poses: int
    behaviours: int


def write_report(
    path: Path, model_name: str, step_s: float, shown: list[Sample], counts: Counts, fates: Fates
) -> None:
    surveys = [one.survey for one in shown]
    animals = animals_of(surveys)
    maps = {
        "pose": _map([one.pose for one in shown], surveys, animals),
        "behaviour": _map([one.behaviour for one in shown], surveys, animals),
    }
    recordings, poses, behaviours = counts
    facts = [
        Fact(f"{recordings:,}", "recordings"),
        Fact(f"{poses:,}", "pose vectors", "one for each frame with a worm"),
        Fact(f"{behaviours:,}", "behaviour vectors", f"one for each {WINDOW} steps of {step_s:g} s"),
    ]
    notes = fates.lines()
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"And {len(notes) - MOST_NOTES} more, which the command listed."]
    sections = [
        Section("Summary", [Facts(facts), Bullets("Files that were not fully used", notes, is_warning=True)]),
        Section("Pose", [_chart("pose", "frame", maps["pose"], poses)]),
        Section("Behaviour", [_chart("behaviour", "sequence", maps["behaviour"], behaviours)]),
    ]
    data = {
        "grey": GREY,
        "measures": MEASURES,
        "recordings": [_recording(survey, *animal) for survey, animal in zip(surveys, animals, strict=True)],
        "maps": {name: content for name, content in maps.items() if content},
    }
    script = files(__package__).joinpath("page.js").read_text("utf-8")
    write_page(path, "Pose and behaviour embeddings", f"Model: {model_name}", sections, script, data)


def _chart(name: str, thing: str, content: dict[str, Any] | None, total: int) -> Part:
    if not content:
        return f"No recording gave a {thing}, so there is nothing to map."
    count = len(content["recording"])
    which = f"All {total:,}" if count == total else f"A sample of {count:,} of the {total:,}"
    caption = f"{which} {name} vectors, laid out by UMAP. {HOW_TO_READ}"
    return Chart(f"Each point is one {thing}", EMPTY_MAP, caption, is_wide=True, name=name)


def _recording(survey: Survey, strain: str, worm_id: str) -> dict[str, Any]:
    age = survey.details["age"]
    return {"file": survey.path.name, "strain": strain, "worm_id": worm_id, "age": age, "days": days_of(age)}


def _map(parts: list[Points], surveys: list[Survey], animals: list[tuple[str, str]]) -> dict[str, Any] | None:
    counts = [len(part.frames) for part in parts]
    if not any(counts):
        return None
    owners = np.repeat(np.arange(len(parts)), counts)
    places = umap(np.concatenate([part.vectors for part in parts]))
    frames = np.concatenate([part.frames[:, 0] for part in parts])
    measures = np.concatenate([part.measures for part in parts]).T
    return {
        "places": places.round(3).tolist(),
        "recording": owners.tolist(),
        "frame": frames.tolist(),
        "time_s": [
            round(surveys[owner].time_s[frame], 1) for owner, frame in zip(owners, frames, strict=True)
        ],
        "measures": np.ma.masked_invalid(measures.round(2)).tolist(),  # None where unknown
        "pictures": [
            [base64.b64encode(png).decode() for png in row] for part in parts for row in part.pictures
        ],
        "lives": _lives(places, owners.tolist(), surveys, animals),
    }


def _lives(
    places: Reals, owners: list[int], surveys: list[Survey], animals: list[tuple[str, str]]
) -> list[dict[str, Any]]:
    """Each animal that was seen at several ages, with the middle of its points on each day."""
    by_animal: dict[tuple[str, str], dict[float, list[Reals]]] = defaultdict(lambda: defaultdict(list))
    ages_days = [days_of(survey.details["age"]) for survey in surveys]
    for place, owner in zip(places, owners, strict=True):
        if (days := ages_days[owner]) is not None:
            by_animal[animals[owner]][days].append(place)
    return [
        {
            "strain": strain,
            "worm_id": worm_id,
            "days": sorted(by_day),
            "places": [np.mean(by_day[days], axis=0).round(3).tolist() for days in sorted(by_day)],
        }
        for (strain, worm_id), by_day in by_animal.items()
        if len(by_day) > 1
    ]
