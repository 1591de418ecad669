"""A camera's own frame ids, turned into ids that never wrap."""

_LAST_16_BIT_ID = 65535
# A step back this far is GigE's wrap. A shorter one is a counter that has started again.
_WRAP_STEP = _LAST_16_BIT_ID // 2


class FrameCounter:
    """Counts from 0 at the first frame. GigE ids run from 1 to 65535, then from 1 again."""

    def __init__(self) -> None:
        self._raw_id: int | None = None
        self._id = 0

    def count(self, raw_id: int) -> tuple[int, int]:
        """The unwrapped id, and how many frames were lost since the last call.

        A repeated raw id gives the same unwrapped id again: it is not a new frame.
        """
        step = 0 if self._raw_id is None else _step(self._raw_id, raw_id)
        self._raw_id = raw_id
        self._id += step
        return self._id, max(step - 1, 0)


def _step(before: int, after: int) -> int:
    if after >= before:
        return after - before
    if before <= _LAST_16_BIT_ID and before - after > _WRAP_STEP:
        return _LAST_16_BIT_ID - before + max(after, 1)  # some cameras do use 0
    return 1
