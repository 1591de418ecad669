"""Tells from its name whether a column describes the recording, and so never acts as a feature."""

import re
import unicodedata

DETAILS = (
    *("file", "strain", "worm_id", "age", "food", "ventral_side", "operator", "notes", "start_time", "day"),
)  # the first columns of the tables that we write
QUALITY_PREFIX = "quality_"


def words_of(name: str) -> tuple[str, ...]:
    """`Worm ID`, `wormId` and `worm_id` have the same words."""
    plain = "".join(sign for sign in unicodedata.normalize("NFKD", name) if not unicodedata.combining(sign))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain)
    return tuple(re.findall(r"[^\W_]+|#", spaced.casefold()))


def why_not_a_feature(name: str) -> str | None:
    joined = "_".join(words_of(name))
    if joined.startswith(QUALITY_PREFIX):
        return "the recording's quality"
    return "a detail of the recording" if joined in DETAILS else None
