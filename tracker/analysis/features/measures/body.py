"""The features that one frame shows: size, shape, eigenworms and brightness."""

from functools import partial

import numpy as np

from tracker.analysis.features.kinematics.eigenworms import MODES
from tracker.analysis.features.kinematics.shape import (
    ARM,
    BEND_PARTS,
    HEAD,
    MIDBODY,
    TAIL,
    centred,
    mean,
    spread,
)
from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.features.measures.definition import Measure, Needs
from tracker.analysis.track import POINTS, Reals

WHOLE = slice(None)
MAIN_MODES = 4


def _width_um(part: slice, worm: Worm) -> Reals:
    return mean(worm.along(worm.track.width_um, part))


def _thickness(part: slice, worm: Worm) -> Reals:
    return _width_um(part, worm) / (worm.shape if part == MIDBODY else worm.headed).length_um


def _fill(worm: Worm) -> Reals:
    (long_um, wide_um), margin_um = worm.shape.rectangle_um, _width_um(MIDBODY, worm)
    return worm.area_um2 / ((long_um + margin_um) * (wide_um + margin_um))


def _bend_deg(part: slice, worm: Worm) -> Reals:
    shape = worm.shape if part == BEND_PARTS["midbody"] else worm.headed
    return mean(shape.bend_sizes_deg[:, part])


def _front_bend_share(worm: Worm) -> Reals:
    bends_deg = worm.headed.bend_sizes_deg
    all_deg = bends_deg.sum(axis=1)
    return np.where(all_deg > 1, bends_deg[:, : BEND_PARTS["neck"].stop].sum(axis=1) / all_deg, np.nan)


def _eigenworm_rad(mode: int, worm: Worm) -> Reals:
    amplitude_rad: Reals = np.abs(worm.angles_rad @ worm.eigenworms[:, mode])
    return amplitude_rad


def _residual_deg(worm: Worm) -> Reals:
    main = worm.eigenworms[:, :MAIN_MODES]
    left_rad = worm.angles_rad - worm.angles_rad @ main @ main.T
    by_arm = np.eye((POINTS - 1) // ARM).repeat(ARM, axis=0) / ARM
    residual_deg: Reals = np.degrees(spread(centred(left_rad @ by_arm)))
    return residual_deg


def _brightness(part: slice, worm: Worm, from_head: bool = False) -> Reals:
    contrast: Reals = mean(worm.along(worm.track.brightness, part, from_head))
    return 1 - contrast


def _brightness_ratio(above: slice, below: slice, worm: Worm) -> Reals:
    return _brightness(above, worm, from_head=True) / _brightness(below, worm, from_head=True)


# fmt: off
SIZE = (
    Measure("length", "µm", Needs.MIDLINE, "Along the midline", lambda worm: worm.shape.length_um),
    Measure("area", "µm²", Needs.OUTLINE, "Of the body as seen from above", lambda worm: worm.area_um2),
    Measure("head width", "µm", Needs.HEAD_AND_OUTLINE, "Mean width of the first sixth",
            partial(_width_um, HEAD)),
    Measure("midbody width", "µm", Needs.OUTLINE, "Mean width of the middle third",
            partial(_width_um, MIDBODY)),
    Measure("tail width", "µm", Needs.HEAD_AND_OUTLINE, "Mean width of the last sixth",
            partial(_width_um, TAIL)),
    Measure("thickness", "", Needs.OUTLINE, "Midbody width / length", partial(_thickness, MIDBODY)),
    Measure("head thickness", "", Needs.HEAD_AND_OUTLINE, "Head width / length", partial(_thickness, HEAD)),
    Measure("tail thickness", "", Needs.HEAD_AND_OUTLINE, "Tail width / length", partial(_thickness, TAIL)),
    Measure("fatness", "µm", Needs.OUTLINE, "Area / length",
            lambda worm: worm.area_um2 / worm.shape.length_um),
)

SHAPE = (
    Measure("eccentricity", "", Needs.MIDLINE, "Of the ellipse with the midline's second moments",
            lambda worm: worm.shape.eccentricity),
    Measure("length over eccentricity", "µm", Needs.MIDLINE, "Length / eccentricity",
            lambda worm: worm.shape.length_um / worm.shape.eccentricity),
    Measure("rectangle length", "µm", Needs.MIDLINE, "Extent of the midline along that ellipse's long axis",
            lambda worm: worm.shape.rectangle_um[0]),
    Measure("rectangle width", "µm", Needs.MIDLINE, "Extent of the midline across that axis",
            lambda worm: worm.shape.rectangle_um[1]),
    Measure("rectangle ratio", "", Needs.MIDLINE, "Rectangle width / rectangle length",
            lambda worm: worm.shape.rectangle_um[1] / worm.shape.rectangle_um[0]),
    Measure("rectangle fill", "", Needs.OUTLINE,
            "Area / that of the rectangle, with the midbody width added to each side's length", _fill),
    Measure("amplitude", "µm", Needs.MIDLINE,
            "A + B, the midline's greatest distances on either side of the line through its ends",
            lambda worm: worm.shape.amplitude_um),
    Measure("relative amplitude", "lengths", Needs.MIDLINE, "Amplitude / length",
            lambda worm: worm.shape.amplitude_um / worm.shape.length_um),
    Measure("amplitude ratio", "", Needs.MIDLINE, "The lesser of A and B / the greater",
            lambda worm: worm.shape.amplitude_ratio, ("mean", "p90")),  # the 10th is 0 for most worms
    Measure("end to end", "lengths", Needs.MIDLINE, "Distance between the two tips / length",
            lambda worm: np.abs(worm.shape.chord_um) / worm.shape.length_um),
    Measure("head reach", "lengths", Needs.HEAD, "Distance of the head's tip from the centre / length",
            lambda worm: np.abs(worm.headed.points_um[:, 0]) / worm.headed.length_um),
    Measure("tail reach", "lengths", Needs.HEAD, "Distance of the tail's tip from the centre / length",
            lambda worm: np.abs(worm.headed.points_um[:, -1]) / worm.headed.length_um),
    Measure("angle change rate", "°/mm", Needs.MIDLINE, "Mean unsigned bend / the length of one arm",
            lambda worm: np.degrees(mean(np.abs(worm.shape.curvature_per_mm)))),
    *(Measure(f"{name} bend", "°", Needs.MIDLINE if name == "midbody" else Needs.HEAD,
              f"Mean unsigned bend in fifth {number} of the body", partial(_bend_deg, part))
      for number, (name, part) in enumerate(BEND_PARTS.items(), 1)),
    Measure("front bend share", "", Needs.HEAD, "The first two fifths' share of all the unsigned bends",
            _front_bend_share),
    Measure("sharpest bend", "°", Needs.MIDLINE, "The greatest unsigned bend",
            lambda worm: worm.shape.bend_sizes_deg.max(axis=1)),
    Measure("curl", "°", Needs.MIDLINE, "The net turn from the first arm to the last, unsigned",
            lambda worm: np.degrees(np.abs(worm.shape.posture_rad[:, -1] - worm.shape.posture_rad[:, 0]))),
    Measure("angle spread", "°", Needs.MIDLINE, "Standard deviation of the arms' directions",
            lambda worm: np.degrees(spread(worm.shape.posture_rad))),
    Measure("wavelength", "lengths", Needs.MIDLINE,
            "Of the sine wave that fits the arms' directions; at most 2",
            lambda worm: worm.shape.wavelength_lengths),
    Measure("bend count", "", Needs.MIDLINE, "Mean number of alternating bends over 10°",
            lambda worm: worm.shape.bend_count, ()),
)

EIGENWORMS = (
    *(Measure(f"eigenworm {mode + 1}", "rad", Needs.HEAD, f"Unsigned amplitude of mode {mode + 1}",
              partial(_eigenworm_rad, mode))
      for mode in range(MODES)),
    Measure("eigenworm residual", "°", Needs.HEAD,
            "Root mean square of the arms' directions that modes 1 to 4 leave unexplained", _residual_deg),
)

BRIGHTNESS = (
    Measure("body brightness", "", Needs.IMAGE, "Median along the whole midline",
            lambda worm: 1 - np.median(worm.along(worm.track.brightness, WHOLE), axis=1)),
    Measure("head brightness", "", Needs.HEAD_AND_IMAGE, "Of the first sixth", partial(_brightness, HEAD)),
    Measure("midbody brightness", "", Needs.IMAGE, "Of the middle third", partial(_brightness, MIDBODY)),
    Measure("tail brightness", "", Needs.HEAD_AND_IMAGE, "Of the last sixth", partial(_brightness, TAIL)),
    Measure("head to tail brightness", "", Needs.HEAD_AND_IMAGE, "Head brightness / tail brightness",
            partial(_brightness_ratio, HEAD, TAIL)),
    Measure("head to midbody brightness", "", Needs.HEAD_AND_IMAGE, "Head brightness / midbody brightness",
            partial(_brightness_ratio, HEAD, MIDBODY)),
    Measure("tail to midbody brightness", "", Needs.HEAD_AND_IMAGE, "Tail brightness / midbody brightness",
            partial(_brightness_ratio, TAIL, MIDBODY)),
    Measure("brightness spread", "", Needs.IMAGE, "Standard deviation along the midline",
            lambda worm: spread(centred(worm.along(worm.track.brightness, WHOLE)))),
)
# fmt: on
