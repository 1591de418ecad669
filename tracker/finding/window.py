"""Look closely where an object is expected, at the scale that suits it."""

import math
from collections.abc import Iterator

from drivers.camera import Image
from tracker.finding import relief, segment
from tracker.finding.body import Body, Guess, body_of, joined
from tracker.finding.found import Box, Bytes, Patch
from tracker.finding.lighting import VECTOR_PX, View, detail_and_shrunk, view_of
from tracker.finding.shape import LONGEST_WIDTHS, WORM_WIDTHS, Piece, pieces

WORKING_WIDTH_PX = 5  # the frame is shrunk until the body is about this wide
MARGIN_WIDTHS = 2
FIRST_MARGIN_WIDTHS = 5  # wide enough to show that a band goes on, and what lies round it
STRICT_WIDTHS = 0.6  # a strict look is for a body this much thinner, so that more of a shadow is background
TRIES = 4
WHOLE_SHARE = 0.85  # of its usual area; a body with less may be in pieces


def step_for(width_px: float) -> int:
    return max(round(width_px / WORKING_WIDTH_PX), 1)


def look_near(frame: Image, guess: Guess, margin_widths: float = MARGIN_WIDTHS) -> Body | None:
    """The object most like the guess, from a window that grows until it holds all of it."""
    margin_widths = max(margin_widths, relief.GAP_WIDTHS * guess.relief)
    margin_px = margin_widths * guess.width_px + 2
    window = guess.box.grown(margin_px, frame.shape)
    at_edge = guess.box.grown(guess.width_px / 2, frame.shape).touches_edge(frame.shape)
    for _ in range(TRIES):
        body = _look_in(frame, window, guess, at_edge)
        # What lies along the edge is hidden until it is looked for, so the body may have stopped short of it.
        if body and not at_edge and body.box.grown(guess.width_px, frame.shape).touches_edge(frame.shape):
            at_edge = True
            body = _look_in(frame, window, guess, at_edge)
        if body is None or window.holds(body.box.grown(margin_widths / 2 * guess.width_px, frame.shape)):
            return body
        if body.length_px > LONGEST_WIDTHS * body.width_px:
            break
        margin_px *= 2
        window = window.joined(body.box.grown(margin_px, frame.shape))
    return None  # it goes on and on: a track or an edge


def all_in(view: View, guess: Guess) -> list[Body]:
    """Every object of about the guess's width and contrast."""
    mask, found = _separate(view, guess)
    return [body_of(view, mask, piece) for piece in found]


def look_everywhere(frame: Image, guess: Guess) -> Body | None:
    """The object most like the guess in the whole frame."""
    body = _look_in(frame, Box.of_frame(frame.shape), guess, at_edge=False)
    return body and look_near(frame, guess._replace(box=body.box))


def looks_again(frame: Image, guess: Guess) -> Iterator[Body]:
    """An object measured anew at the scale and contrast that it last gave, until they hold still."""
    for _ in range(TRIES - 1):
        body = look_near(frame, guess, FIRST_MARGIN_WIDTHS)
        if body is None:
            return
        if _change(body.width_px, guess.width_px) < 0.5:  # otherwise it was looked at on the wrong scale
            yield body
            if max(_change(body.area_px, guess.area_px), _change(body.contrast, guess.contrast)) < 0.2:
                return
        guess = body.guess._replace(strict=guess.strict)


def _change(new: float, old: float) -> float:
    return abs(math.log(new / old))


def view_in(frame: Image, window: Box, guess: Guess, at_edge: bool) -> View:
    detail, grey = shrunk(frame, window, guess)
    width_px = guess.width_px / step_for(guess.width_px) * (STRICT_WIDTHS if guess.strict else 1)
    return view_of(detail, grey, width_px, guess.bright, frame.shape, at_edge)._replace(relief=guess.relief)


def shrunk(frame: Image, window: Box, guess: Guess) -> tuple[Bytes, Patch]:
    """About this window, in detail and at the scale that suits the guess."""
    step_px = step_for(guess.width_px)
    window = window.rounded(VECTOR_PX // 2 * step_px, step_px, frame.shape)
    detail, grey = detail_and_shrunk(frame, window, step_px)
    if guess.relief:
        dark = relief.as_dark(detail, grey.pixels)
        return dark, Patch(dark, window)
    return detail, grey


def _separate(view: View, guess: Guess) -> tuple[Bytes, list[Piece]]:
    mask = segment.bodies(view.contrast.pixels, guess.contrast, view.width_px, guess.strict)
    return mask, pieces(mask, 3 * view.width_px)


def _look_in(frame: Image, window: Box, guess: Guess, at_edge: bool) -> Body | None:
    view = view_in(frame, window, guess, at_edge)
    mask, found = _separate(view, guess)
    if len(found) > 1:
        core = segment.CORE_SHARE * guess.contrast
        found = [piece for piece in found if view.contrast.pixels[piece.box.slices].max() > core]
        found.sort(key=lambda piece: _misfit(piece, view.contrast, guess))
    if not found:
        return None
    body = body_of(view, mask, found[0])
    whole_px = WHOLE_SHARE * WORM_WIDTHS * guess.width_px**2 if guess.relief else guess.area_px
    for piece in found[1:]:
        if body.area_px > WHOLE_SHARE * whole_px:
            break
        other = body_of(view, mask, piece)
        if body.area_px + other.area_px <= whole_px / WHOLE_SHARE and _belongs(other, body, guess):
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
    whole = Box.of_frame(body.view.grey.shape)
    gap_px = body.view.width_px * (relief.GAP_WIDTHS if guess.relief else 1)
    beside = segment.near(body.mask_in(whole), gap_px) & other.mask_in(whole)
    return bool(beside.any() or (body.cut_px and other.cut_px))
