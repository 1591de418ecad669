"""Tracks whose truth is known: the simulator's worm with no camera, and a drawn wave."""

import json
from dataclasses import fields, replace

import numpy as np

from hardware_sim.animal.worm import Worm
from hardware_sim.camera.body import DARKNESS, OUTLINE
from hardware_sim.settings import WormTraits
from tracker.analysis.track import POINTS, Track

ALONG = np.linspace(0, 1, POINTS)


def crawling(time_s, seed=0, **traits):
    """Returns the track, and the behaviour at each time."""
    worm, midlines, behaviour = Worm(WormTraits(**traits), seed), [], []
    for moment_s in time_s:
        midlines.append(worm.midline_um(moment_s)[::2])
        behaviour.append(worm.bout.name)
    midline_um = np.array(midlines)
    widths_um = np.interp(ALONG, *OUTLINE) * worm.width_um
    apart_um = np.abs(midline_um[:, :12:2, None] - midline_um[:, None, 30::2]).min(axis=(1, 2))
    track = Track(
        np.asarray(time_s, float),
        midline_um @ widths_um / widths_um.sum(),
        midline_um,
        np.ones(len(time_s), bool),
        width_um=np.tile(widths_um, (len(time_s), 1)),
        brightness=np.tile(np.interp(ALONG, *DARKNESS), (len(time_s), 1)),
        area_um2=np.full(len(time_s), widths_um.mean() * worm.length_um),
        is_touching=apart_um < worm.width_um,
    )
    return track, np.array(behaviour)


def waving(time_s, way_um, length_um=1000, wavelength_um=500, bend_rad=0.7):
    """A body that has slid `way_um` head first along a fixed wavy groove, which runs along x."""
    groove_um = np.arange(np.min(way_um) - length_um - 1, np.max(way_um) + 2.0)
    points_um = np.exp(1j * bend_rad * np.sin(2 * np.pi * groove_um / wavelength_um)).cumsum()
    midline_um = np.interp(np.asarray(way_um)[:, None] - length_um * ALONG, groove_um, points_um)
    return Track(np.asarray(time_s, float), midline_um.mean(axis=1), midline_um, np.ones(len(time_s), bool))


def rows(track, chosen):
    arrays = {field.name: getattr(track, field.name) for field in fields(track)}
    return replace(
        track, **{name: array[chosen] for name, array in arrays.items() if isinstance(array, np.ndarray)}
    )


def moved(track, move):
    return replace(track, centroid_um=move(track.centroid_um), midline_um=move(track.midline_um))


def blanked(track, is_lost):
    return replace(
        track,
        centroid_um=np.where(is_lost, np.nan, track.centroid_um),
        midline_um=np.where(is_lost[:, None], np.nan, track.midline_um),
    )


def write_wcon(path, *tracks, head="L", strain="N2", unit="um", **more):
    """As another tracker would: midlines alone, with ids from 1."""
    data = [
        {"id": str(number), "t": track.time_s.tolist(), "head": head}
        | {"x": track.midline_um.real.round(2).tolist(), "y": track.midline_um.imag.round(2).tolist()}
        for number, track in enumerate(tracks, 1)
    ]
    content = {"units": {"t": "s", "x": unit, "y": unit}, "metadata": {"strain": strain}, "data": data}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content | more), "utf-8")
    return path


def steady(duration_s=12, speed_um_per_s=200, rate_hz=2):
    time_s = np.arange(0, duration_s, 1 / rate_hz)
    return waving(time_s, speed_um_per_s * time_s)
