"""Tells which columns name or describe a recording, and so never act as features."""

import re
import unicodedata
from collections.abc import Sequence

DETAILS = (
    *("file", "strain", "worm_id", "age", "food", "ventral_side", "operator", "notes", "start_time", "day"),
)  # the first columns of the tables that we write
QUALITY_PREFIX = "quality_"

# Whole names are matched, so that worm_length, coil_index and time_paused stay features.
_ANIMAL = "worm|animal|subject|individual|specimen"
_THING = (
    f"{_ANIMAL}|sample|track|plate|dish|well|row|col|column|record|recording|video|movie|file|frame|trial"
    "|session|experiment|exp|assay|batch|replicate|rep|repeat|cohort|rig|camera|tracker|microscope|setup"
    "|instrument|strain|genotype|gene|allele|group|class|label|condition|treatment|cluster|fold|operator"
    "|experimenter|imaging|source|biological|technical|bio|tech|lab"
)
_KEY = "id|no|nr|num|number|nummer|numero|index|idx|name|code|serial|type|order|#"
_TIME = "day|time|datetime|year|month|week|hour|timepoint|time_point|time_of_day|datum|fecha"
_SETTING = (
    "age|food|ventral_side|notes?|comments?|temp|temperature|humidity|fps|(frame|sampling|recording)_rate"
    "|duration|((n|num|number_of|total)_)?(frames|skeletons|worms|windows)|frame_count|seed|magnification"
    "|(um|μm|mm|microns?)_per_(px|pixel)|(px|pixels?)_per_(um|μm|mm)|pixel_size|exposure|gain|dose|version"
    "|(drug_)?concentration|(recording|video|movie)_length|well_position|is_good_well|bad_well"
)
_UNITS = r"(_(in|s|sec|seconds|ms|min|minutes|h|hours|d|days|hz|c|degc|celsius|um|μm|mm|utc|of_adulthood))*"
_BEFORE = f"(({_THING}|start|end|room|acquisition)_)*"
WHEN = "a date or a time"
REASONS = {
    rf"{QUALITY_PREFIX}.*|quality": "the recording's quality",
    r"(unnamed(_\d+)?|level_0)?": "it has no name",
    rf"(({_THING}|{_KEY}|run)_?){{1,4}}|(.*_)?(id|uid|uuid|barcode)|id_.*": "a name or an id",
    rf"{_BEFORE}({_TIME}){_UNITS}|(.*_)?(date|timestamp)(_.*)?": WHEN,
    rf"{_BEFORE}({_SETTING}){_UNITS}": "a detail of the recording",
}
ANIMAL_COLUMNS = ("worm_?id", rf"({_ANIMAL})(_?({_KEY}))?", "id")  # the likeliest first
STRAIN_COLUMNS = ("strain", r"(.*_)?strain(_name)?", r"(.*_)?genotype")
FILE_COLUMNS = ("file", r"(file|recording|video|imgstore)_?(name|path)?")
DAY_COLUMNS = ("day", r"(.*_)?date(_.*)?|datum|fecha")
LABEL_COLUMNS = ("(class|label|group|condition|treatment)",)  # even if they hold numbers


def key_of(name: str) -> str:
    """`Worm ID`, `wormId` and `worm_id` have the same key."""
    plain = "".join(sign for sign in unicodedata.normalize("NFKD", name) if not unicodedata.combining(sign))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain)
    return "_".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def column_like(names: Sequence[str], patterns: Sequence[str]) -> str | None:
    keys = {name: key_of(name) for name in names}
    return next((name for pattern in patterns for name in names if re.fullmatch(pattern, keys[name])), None)


def why_not_a_feature(name: str) -> str | None:
    key = key_of(name)
    return next((reason for pattern, reason in REASONS.items() if re.fullmatch(pattern, key)), None)
