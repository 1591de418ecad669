import threading

import pytest

from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.stages.settings import StageSettings
from tests.simulation import simulated_rig
from tracker import open_recording
from tracker.bench.bench import Bench
from tracker.bench.run import Phase
from tracker.capture.status import State
from tracker.settings.plan import Experiment, Plan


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


def test_the_simulated_worm_is_a_new_one_of_the_typed_strain(tmp_path):
    def recorded(strain):
        run = bench.record(tmp_path, Plan(experiment=Experiment(strain=strain)), settle_s=300)
        run.end()
        run.wait()
        return bench.session.devices.rig.simulator.strain, bench.session.devices.rig.simulator.seed

    with Bench(simulated_rig(seed=4, stage=StageSettings(driver="none"))) as bench:
        bench.session.adjust_camera(3, None).result()
        assert recorded("NIC-1(mu123)") == ("nic-1", 4)
        bench.next_worm()
        plate = bench.session
        assert recorded("nic-1") == ("nic-1", 5)
        assert bench.session is plate
        assert recorded("my mutant") == (None, 5)
        assert bench.session.devices.camera.info.exposure_s == 0.003


def test_long_steps_from_a_held_key_do_not_pile_up():
    with Bench(simulated_rig()) as bench:
        is_busy, go = threading.Event(), threading.Event()
        bench.session._pilot().command(lambda stage, cancel: is_busy.set() or go.wait(60))
        is_busy.wait(60)
        steps = [bench.nudge(Vector(1, 0), 1000) for _ in range(5)]
        go.set()
        steps[-1].result()
        assert abs(bench.session.status().stage_um) == pytest.approx(1000, abs=1)
