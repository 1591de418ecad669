"""Worm ids that count up for people, and never repeat."""

import re
import secrets
from datetime import date

_OURS = re.compile(r"^\d{8}-[0-9a-f]{6}-")
LONGEST_LABEL = 100


def next_worm_id(previous: str = "0") -> str:
    """After "plate2-07" comes "20270102-9f3c1a-plate2-08".

    The count alone would come round again tomorrow, or on another rig, and two animals would pass for one.
    """
    label = _OURS.sub("", previous.strip())[-LONGEST_LABEL:] or "0"
    stem = label.rstrip("0123456789")
    count = label[len(stem) :]
    label = f"{stem}{int(count) + 1:0{len(count)}}" if count else f"{stem}-2"
    return f"{date.today():%Y%m%d}-{secrets.token_hex(3)}-{label}"
