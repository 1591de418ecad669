"""Notices the missing parts of a video file, which FFmpeg passes over without an error."""

from collections.abc import Iterator
from typing import Any

import av
from av.container import InputContainer

_SOUND_SLACK_S = 0.5  # a file's stated length may include its sound's padding
_MATROSKA_HEADER_BYTES = 256  # more than ever lies between two packets of a whole file


class DamageError(Exception):
    pass


def checked_packets(
    container: InputContainer, stream: av.VideoStream, rate_hz: float | None
) -> Iterator[Any]:
    """The stream's packets, then DamageError at a hole or a premature end."""
    kind = container.format.name
    period_s = 1 / rate_hz if rate_hz else 0
    reached_s = 0.0
    reached_byte = 0
    for packet in container.demux():
        stamp = packet.dts if kind == "avi" else packet.pts
        if stamp is not None and packet.time_base:
            start_s = float(stamp * packet.time_base)
            # Matroska's reader skips from damage to the next whole cluster.
            if kind.startswith("matroska") and packet.pos:
                skipped = reached_byte and packet.pos > reached_byte + _MATROSKA_HEADER_BYTES
                if skipped and start_s > reached_s + period_s / 2:
                    raise DamageError
                reached_byte = max(reached_byte, packet.pos) + packet.size
            duration_s = float((packet.duration or 0) * packet.time_base)
            reached_s = max(reached_s, start_s + max(duration_s, period_s))
        if packet.stream is stream:
            if packet.is_corrupt:
                raise DamageError
            yield packet
    slack_s = 0.75 * period_s + (_SOUND_SLACK_S if container.streams.audio else 0)
    if rate_hz and reached_s + slack_s < _stated_length_s(container, stream):
        raise DamageError


def _stated_length_s(container: InputContainer, stream: av.VideoStream) -> float:
    if container.format.name == "avi":  # FFmpeg shrinks an AVI's duration to fit a truncated file
        return float(stream.frames * (stream.time_base or 0))
    return (container.duration or 0) / av.time_base
