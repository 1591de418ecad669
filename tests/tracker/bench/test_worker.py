import os
from contextlib import closing
from functools import partial

import pytest

from drivers.errors import WormtrackError
from tracker.bench.review.worker import Worker


def test_a_call_ends_with_its_process_even_if_the_pipe_stays_open():
    with closing(Worker()) as worker, closing(worker._pipe), pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker._far_end, "close", lambda: None)  # as Windows keeps a copy
        with pytest.raises(WormtrackError, match="ended early"):
            worker.call(partial(os._exit, 1))
