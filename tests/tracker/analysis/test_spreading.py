import sys
from concurrent.futures import BrokenExecutor

import joblib
import pytest

from drivers.errors import WormtrackError
from tracker.analysis.spreading import spreading


@pytest.mark.parametrize(("platform", "workers"), [("win32", 61), ("linux", 128)])
def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch, platform, workers):
    monkeypatch.setattr(sys, "platform", platform)
    with spreading(128):
        assert joblib.effective_n_jobs(None) == workers


def test_a_worker_that_dies_is_explained():
    with pytest.raises(WormtrackError, match="fewer --jobs"), spreading(1):
        raise BrokenExecutor
