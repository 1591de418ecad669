"""The crop. It takes in even doubtful parts of the animal, since what it leaves out is lost for good."""

import math
from collections.abc import Iterable, Iterator

import cv2

from drivers.camera import Image
from tracker.finding import relief, segment
from tracker.finding.body import Body, Guess, body_of
from tracker.finding.found import Box
from tracker.finding.lighting import View, square
from tracker.finding.shape import pieces
from tracker.finding.window import all_in, view_in

# Room for a tip that cannot be seen. Tips tend to point along the box's longer side, so that gets more.
MARGIN_WIDTHS, MARGIN_SIDES, MARGIN_PX = 0.5, 0.15, 8
TIP_WIDTHS = 0.5  # a tip fades this far before it ends
FAINTEST_SHARE = 0.025  # of the body's contrast
TRACK_SHARE = 0.25  # what is stronger, and yet not in the mask, was left out of it as a track
TIP_LENGTHS = 0.7  # of the rest of the body; what goes on further is a track
AWAY_SHARE = 0.7  # of a tip's length, by which it leads away from the body; a halo or a blotch does not
SHORTEST_WIDTHS = 2.5  # of a part that is worth looking for
ROUND_SHARE = 0.45  # of the square round it, that an egg or a bubble fills and a stretch of worm does not
THINNEST_WIDTHS, BROADEST_WIDTHS = 0.5, 1.3  # a track's wall is thinner, and a shadow broader


def crop_round(
    box: Box, parts: Iterable[Box], length_px: float, width_px: float, shape: tuple[int, ...]
) -> Box:
    margin_px = MARGIN_WIDTHS * width_px + MARGIN_PX
    share = MARGIN_SIDES * min(max(box.width, box.height) / length_px, 1)  # a coil tucks its tips in
    crop = box.grown_by(margin_px + share * box.width, margin_px + share * box.height, shape)
    for part in parts:
        crop = crop.joined(part.grown(margin_px, shape))
    return crop


def doubtful_parts(frame: Image, body: Body, guess: Guess, missing_px: float, look_far: bool) -> list[Box]:
    """Tips too pale for the body's mask, and parts that the frame's edge cuts off, of this length at most."""
    may_return = missing_px > 2 * SHORTEST_WIDTHS * body.width_px
    if not (look_far or may_return or any(_pale_tips(body.view, body))):
        return []
    window = body.box.grown(max(TIP_LENGTHS * body.length_px + 2 * body.width_px, missing_px), frame.shape)
    view = view_in(frame, window, guess, at_edge=body.cut_px > 0)
    return [*_pale_tips(view, body), *(_cut_off_parts(view, body, missing_px) if may_return else ())]


def _pale_tips(view: View, body: Body) -> Iterator[Box]:
    """What leads away from the body, stands out from the agar, and is broader than a track's wall."""
    contrast = view.contrast.pixels
    if view is body.view:
        own = body.mask_in(Box.of_frame(contrast.shape))
    else:
        own = segment.above(cv2.resize(body.mask.filling(view.contrast.box), contrast.shape[::-1]), 0)
    apart = ~segment.near(own, 0.4 * view.width_px)  # from its soft edge
    clean = cv2.dilate(cv2.erode(contrast, square(2), anchor=(0, 0)), square(2), anchor=(1, 1))
    mean, deviation = segment.statistics(clean, apart & ~segment.above(clean, TRACK_SHARE * body.contrast))
    limit = max(mean + segment.SIGMAS * deviation, FAINTEST_SHARE * body.contrast)
    # So near the noise, a tip comes in pieces.
    faint = segment.closed(segment.above(clean, limit)) & apart
    beside = segment.near(~apart, relief.GAP_WIDTHS / 2 * view.width_px if view.relief else 2)
    distance = cv2.distanceTransform(~own, cv2.DIST_L2, 3)
    for piece in pieces(faint, SHORTEST_WIDTHS * view.width_px):
        if not (beside[piece.box.slices] & faint[piece.box.slices]).any():
            continue
        tip = body_of(view, faint, piece)
        reach_px = distance[piece.box.slices][tip.mask.pixels > 0].max() * tip.mask.scale
        if view.relief or (
            tip.contrast < TRACK_SHARE * body.contrast
            and tip.length_px < min(TIP_LENGTHS * body.length_px, reach_px / AWAY_SHARE)
            and THINNEST_WIDTHS < tip.width_px / body.width_px < BROADEST_WIDTHS
        ):
            yield tip.box.grown(TIP_WIDTHS * body.width_px, view.frame_shape)


def _cut_off_parts(view: View, body: Body, missing_px: float) -> Iterator[Box]:
    """Pieces like it at the edge, if one animal is long enough to run out of view and come back as them."""
    for part in all_in(view, body.guess):
        if not part.cut_px or body.box.holds(part.box, -body.width_px):  # the second is the body itself
            continue
        longest_px = missing_px - math.dist(body.exit.middle_px, part.exit.middle_px)
        is_strong = part.contrast > segment.STRONG_SHARE * body.contrast
        is_round = part.area_px > ROUND_SHARE * max(part.box[2:]) ** 2
        if is_strong and not is_round and part.length_px < longest_px:
            yield part.box
