"""Look closely where an object is expected, at the scale that suits it."""

import math
from collections.abc import Iterator

from drivers.camera import Image
from tracker.finding import segment
from tracker.finding.body import Body, Guess, body_of, joined
from tracker.finding.found import Box, Bytes, Patch
from tracker.finding.lighting import VECTOR_PX, detail_and_shrunk, rough_agar_of, view_of
from tracker.finding.outline import Outline, cover_like
from tracker.finding.shape import LONGEST_WIDTHS, Piece, pieces

WORKING_WIDTH_PX = 5  # the frame is shrunk until the body is about this wide
MARGIN_WIDTHS = 2
GLANCE_WIDTHS = 1  # the margin of a glance at a body that is not moving
CLEAR_WIDTHS = 0.25  # between a body and the side of a window that holds all of it
FIRST_MARGIN_WIDTHS = 5  # wide enough to show that a band goes on, and what lies round it
STRICT_WIDTHS = 0.6  # a strict look is for a body this much thinner, so that more of a shadow is background
TRIES = 4
WHOLE_SHARE = 0.85  # of its usual area; a body with less may be in pieces


def step_for(width_px: float) -> int:
    return max(round(width_px / WORKING_WIDTH_PX), 1)


def look_near(frame: Image, guess: Guess, margin_widths: float = MARGIN_WIDTHS) -> Body | None:
    """The object most like the guess, from a window that grows until it holds all of it."""
    margin_px = margin_widths * guess.width_px + 2
    window = guess.box.grown(margin_px, frame.shape)
    if min(window.width, window.height) <= 0:  # the frames have become smaller
        return None
    # What lies along the edge is hidden until it is looked for, so the last box may have stopped short of it.
    at_edge = guess.box.grown(guess.width_px / 2, frame.shape).touches_edge(frame.shape)
    for _ in range(TRIES):
        body = _look_in(frame, window, guess, at_edge)
        if body is None or window.holds(body.box.grown(margin_widths / 2 * guess.width_px, frame.shape)):
            return body
        if body.length_px > LONGEST_WIDTHS * body.width_px:
            break
        margin_px *= 2
        window = body.box.grown(margin_px, frame.shape)
    return None  # it goes on and on: a track or an edge


def look_everywhere(frame: Image, guess: Guess) -> Body | None:
    """The object most like the guess in the whole frame."""
    body = _look_in(frame, Box.of_frame(frame.shape), guess, at_edge=False)
    return body and look_near(frame, guess._replace(box=body.box))


def looks_again(frame: Image, rough: Body, strict: bool) -> Iterator[Body]:
    """An object measured anew at the scale and contrast that it last gave, until they hold still."""
    for _ in range(TRIES - 1):
        body = look_near(frame, rough.guess._replace(strict=strict), FIRST_MARGIN_WIDTHS)
        if body is None:
            return
        if _change(body.width_px, rough.width_px) < 0.5:  # otherwise it was looked at on the wrong scale
            yield body
            if max(_change(body.area_px, rough.area_px), _change(body.contrast, rough.contrast)) < 0.2:
                return
        rough = body


def _change(new: float, old: float) -> float:
    return abs(math.log(new / old))


def glance(frame: Image, guess: Guess, known: Outline, moved_px: float) -> Patch | None:
    """The cover of a body that lies clear near the guess, and is as large and as long as it was."""
    window = guess.box.grown(GLANCE_WIDTHS * guess.width_px + 2 * moved_px, frame.shape)
    if min(window.width, window.height) <= 0:
        return None
    detail, grey = _shrunk(frame, window, step_for(guess.width_px))
    agar = rough_agar_of(grey.pixels, guess.bright)
    cover = cover_like(known, detail, grey, agar, guess.bright)
    return cover if cover and grey.box.holds(cover.box, CLEAR_WIDTHS * guess.width_px) else None


def _shrunk(frame: Image, window: Box, step_px: int) -> tuple[Bytes, Patch]:
    return detail_and_shrunk(frame, window.rounded(VECTOR_PX // 2 * step_px, step_px, frame.shape), step_px)


def _look_in(frame: Image, window: Box, guess: Guess, at_edge: bool) -> Body | None:
    step_px = step_for(guess.width_px)
    detail, grey = _shrunk(frame, window, step_px)
    width_px = guess.width_px / step_px * (STRICT_WIDTHS if guess.strict else 1)
    view = view_of(detail, grey, width_px, guess.bright, frame.shape, at_edge)
    mask = segment.bodies(view.contrast.pixels, guess.contrast, view.width_px, guess.strict)
    found = pieces(mask, 3 * view.width_px)
    if len(found) > 1:
        core = segment.CORE_SHARE * guess.contrast
        found = [piece for piece in found if view.contrast.pixels[piece.box.slices].max() > core]
        found.sort(key=lambda piece: _misfit(piece, view.contrast, guess))
    if not found:
        return None
    body = body_of(view, mask, found[0])
    for piece in found[1:]:
        if body.area_px > WHOLE_SHARE * guess.area_px:
            break
        other = body_of(view, mask, piece)
        if _belongs(other, body, guess):
            body = joined(body, other)
    return body


def _misfit(piece: Piece, patch: Patch, guess: Guess) -> float:
    box = patch.box_in_frame(*piece.box)
    moved = math.dist(box.middle_px, guess.box.middle_px) / max(guess.box.width, guess.box.height)
    return _change(piece.area_px * patch.scale**2, guess.area_px) + moved


def _belongs(other: Body, body: Body, guess: Guess) -> bool:
    """Whether it is a missing part, cut off by a glint or by the frame's edge."""
    if other.contrast < segment.CORE_SHARE * guess.contrast:
        return False
    if body.area_px + other.area_px > guess.area_px / WHOLE_SHARE:
        return False
    whole = Box.of_frame(body.view.grey.shape)
    beside = segment.near(body.mask_in(whole), body.view.width_px) & other.mask_in(whole)
    return bool(beside.any() or (body.cut_px and other.cut_px))
