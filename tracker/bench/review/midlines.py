"""The midlines of a recording under review, measured a block of frames at a time as they are needed."""

from collections import OrderedDict
from functools import lru_cache
from pathlib import Path

from tracker.analysis.posture.postures import Postures
from tracker.recording.reader import Recording

BLOCK_FRAMES = 200
KEPT_BLOCKS = 100


class Midlines:
    """Remembers the blocks that were last looked at. A block that failed is kept as the reason why."""

    def __init__(self, frames: int) -> None:
        self._frames = range(frames)
        self._blocks: OrderedDict[int, Postures | str] = OrderedDict()

    def at(self, frame: int) -> tuple[Postures | str | None, int]:
        """The block of a frame, if it has been measured, and the frame's row in it."""
        row = frame % BLOCK_FRAMES
        if frame - row in self._blocks:
            self._blocks.move_to_end(frame - row)
        return self._blocks.get(frame - row), row

    def wanted(self, frame: int) -> range | None:
        """This frame's block, or else the next, so that playing does not wait."""
        own = frame - frame % BLOCK_FRAMES
        starts = (start for start in (own, own + BLOCK_FRAMES) if start not in self._blocks)
        return next((self._frames[start : start + BLOCK_FRAMES] for start in starts), None) or None

    def keep(self, block: range, result: Postures | str) -> None:
        self._blocks[block.start] = result
        if len(self._blocks) > KEPT_BLOCKS:
            self._blocks.popitem(last=False)


def measure_block(path: Path, block: range) -> Postures:
    """The file stays open for the next block, since an interrupted one is slow to open."""
    from tracker.analysis.posture.reading import postures_of

    return postures_of(_opened(path), block)


def close_measured() -> None:
    _opened.cache_clear()


_opened = lru_cache(1)(Recording)
