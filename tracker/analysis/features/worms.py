"""From one file to its worms, each with only what can be trusted."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from drivers.errors import InputError
from tracker.analysis.features.cleaning.animals import shows_other_animal, without_frames
from tracker.analysis.features.cleaning.heads import traction_of, with_heads_inferred
from tracker.analysis.features.cleaning.places import is_held_in_view, is_pinned, without_places
from tracker.analysis.features.cleaning.quality import Quality, quality_of
from tracker.analysis.features.cleaning.scales import with_scale_mended
from tracker.analysis.features.kinematics.eigenworm_file import read_eigenworms
from tracker.analysis.features.kinematics.motion import gets_nowhere
from tracker.analysis.features.table import measure_track
from tracker.analysis.track import Reals, Track, check_scale
from tracker.recording.reader import Recording, open_recording

WCON_ENDINGS = (".wcon", ".wcon.zip")
MASKS = ("auto", "published")


@dataclass(frozen=True)
class Options:
    um_per_px: float | None = None
    mask: str = "auto"
    eigenworms: Reals | None = None

    @classmethod
    def checked(cls, um_per_px: float | None, mask: str, eigenworms: str | Path | None) -> Options:
        check_scale(um_per_px)
        if mask not in MASKS:
            raise InputError(f"The mask must be {' or '.join(MASKS)}, not {mask!r}.")
        return cls(um_per_px, mask, None if eigenworms is None else read_eigenworms(eigenworms))


class Seen(NamedTuple):
    track: Track
    quality: Quality

    def without_places(self) -> Seen:
        return Seen(without_places(self.track), self.quality | {"place_share": 0})


def is_wcon(path: Path) -> bool:
    """A folder is searched for the usual endings only, but a file that is named may have WCON's others."""
    return path.name.lower().endswith((".wcon", ".zip", ".json"))


def worms_in(path: Path, options: Options) -> list[Seen]:
    if is_wcon(path):
        from tracker.analysis.formats.wcon.reader import read_wcon

        return [_from_wcon(track) for track in read_wcon(path, options.um_per_px)]
    with open_recording(path) as recording:
        return [worm_of(recording, options.mask, options.um_per_px)]


def _from_wcon(track: Track) -> Seen:
    track = with_heads_inferred(without_places(track) if is_pinned(track) else track)
    seen = Seen(track, quality_of(track) | {"traction": traction_of(track)})
    return seen.without_places() if is_held_in_view(track, seen.quality["traction"]) else seen


def worm_of(recording: Recording, mask: str = "auto", um_per_px: float | None = None) -> Seen:
    seen = one_animal(recording, mask, um_per_px)
    seen.quality["traction"] = traction_of(seen.track)
    # A rig knows where its stage was, so a worm that slips there keeps its speeds.
    is_followed = recording.is_footage and gets_nowhere(seen.quality["traction"])
    return seen.without_places() if is_followed else seen


def one_animal(
    recording: Recording,
    mask: str = "auto",
    um_per_px: float | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Seen:
    """With only such sizes as can be trusted. In footage, places are those within the picture."""
    from tracker.analysis.posture.reading import track_of

    track = track_of(recording, mask, um_per_px, on_progress)
    track, is_unscaled = with_scale_mended(track, recording, um_per_px)
    track = without_frames(track, is_unscaled)
    is_other = shows_other_animal(
        track, recording.column("maybe_other_animal"), recording.column("touches_other")
    )
    track = with_heads_inferred(without_frames(track, is_other))
    summary = recording.summary()
    frames = summary.frames or math.nan
    recorded = {
        "found_share": summary.found / frames,
        "complete": int(summary.complete),
        "dropped_frames": summary.dropped,
        "maybe_other_animal_share": int(is_other.sum()) / frames,
        "wrong_scale_share": int(is_unscaled.sum()) / frames,
    }
    return Seen(track, quality_of(track) | recorded)


def load_track(
    path: str | Path, um_per_px: float | None = None, mask: str = "auto", *, worm: str | None = None
) -> Track:
    """The worm of a recording or a WCON file. Where a file holds several, `worm` is the id of one."""
    tracks = [seen.track for seen in worms_in(Path(path), Options.checked(um_per_px, mask, None))]
    ids = [track.details.get("worm_id", "") for track in tracks]
    # A WCON id goes by itself, or after its file's name as it does in the table.
    chosen = [
        track
        for track, name in zip(tracks, ids, strict=True)
        if worm is None or str(worm) in (name, name.partition(":")[2])
    ]
    if len(chosen) == 1:
        return chosen[0]
    if not tracks:
        raise InputError(f"{path} holds no worm. Choose another file.")
    choices = ", ".join(map(repr, ids[:10])) + (", ..." if len(ids) > 10 else "")
    problem = f"holds {len(ids)} worms" if worm is None else f"has no single worm {worm!r}"
    raise InputError(f"{path} {problem}. Choose with worm=ID from {choices}, or use measure_all for all.")


def features_of(
    path: str | Path,
    um_per_px: float | None = None,
    mask: str = "auto",
    *,
    worm: str | None = None,
    eigenworms: str | Path | None = None,
) -> dict[str, float]:
    """The 253 features of one worm, by name. Those that the file cannot give are NaN."""
    basis = Options.checked(um_per_px, mask, eigenworms).eigenworms
    return measure_track(load_track(path, um_per_px, mask, worm=worm), basis)
