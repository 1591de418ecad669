import pytest

from drivers.errors import InputError
from drivers.stages.settings import StageSettings
from tests.simulation import simulated_rig
from tracker import open_recording
from tracker.bench.bench import Bench
from tracker.bench.run import Phase
from tracker.capture.status import State
from tracker.settings.plan import Plan


def test_a_script_records_with_a_fixed_camera(tmp_path):
    with Bench(simulated_rig(stage=StageSettings(driver="none"))) as bench:
        run = bench.record(tmp_path, Plan(rate_hz=5, duration_s=0.4))
        run.wait()
    with open_recording(run.path) as recording:
        assert recording.complete
        assert len(recording) == run.saved_frames > 0


def test_a_refused_or_cancelled_run_leaves_no_file_and_a_stage_at_rest(tmp_path):
    with Bench(simulated_rig()) as bench:
        with pytest.raises(InputError, match="Cannot save 100"):
            bench.record(tmp_path, Plan(rate_hz=100), settle_s=300)
        run = bench.record(tmp_path, Plan(), settle_s=300)
        for refused in (lambda: bench.record(tmp_path, Plan()), bench.next_worm):
            with pytest.raises(InputError, match="under way"):
                refused()
        assert run.phase is Phase.SETTLING
        run.end()
        run.wait()
        assert bench.session.status().state is State.HOLDING
    assert (run.quality, run.error, list(tmp_path.rglob("*.h5"))) == (None, None, [])
