import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from drivers.clock import VirtualClock
from drivers.errors import InputError
from tests.tracker.recording.samples import EVENT, METADATA, check_frames, frame, record, same_image
from tracker.recording.reader import Summary, open_recording
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending, FrameRow


def test_everything_comes_back(either):
    with open_recording(either) as recording:
        check_frames(recording)
        assert recording.metadata == METADATA
        assert recording.events == (EVENT,)
        assert recording.full_frame_indices == (0, 4)
        assert repr(recording.row(2)) == repr(frame(2)[0])
        assert recording.column("time_s")[recording.column("found")].tolist() == [0, 0.5, 1, 2, 2.5]
        ending = Ending.FINISHED if either.stem == "finished" else Ending.INTERRUPTED
        assert recording.summary() == Summary(
            path=either,
            frames=6,
            found=5,
            dropped=0,
            camera_frames_lost=0,
            complete=ending is Ending.FINISHED,
            ending=ending,
            duration_s=2.5,
            faults=(EVENT,),
            touching_edge=1,
            touching_other=0,
            blurred=1,
            maybe_other_animal=0,
            unknown_position=2,
        )


def test_indices_work_as_in_a_list(either):
    with open_recording(either) as recording:
        assert same_image(recording.crop(-1), frame(5)[1])
        assert same_image(recording.full_frame(np.int64(-2)), frame(4)[2])
        assert recording.row(-6).time_s == 0
        for read in recording.crop, recording.row, recording.full_frame:
            for index in 6, -7:
                with pytest.raises(IndexError, match="has 6 frames"):
                    read(index)
        with pytest.raises(KeyError, match="Choose from: time_s"):
            recording.column("speed")
    with pytest.raises(ValueError, match="has been closed"):
        recording.crop(0)


def test_threads_can_share_a_recording(either):
    with open_recording(either) as recording, ThreadPoolExecutor(4) as pool:
        crops = list(pool.map(recording.crop, [0, 1, 2, 4] * 25))
    assert all(same_image(crop, frame(n)[1]) for crop, n in zip(crops, [0, 1, 2, 4] * 25, strict=True))


def test_a_recording_with_no_frames_opens(tmp_path):
    with open_recording(record(tmp_path / "worm.h5", frames=0, ending=Ending.ERROR)) as recording:
        summary = recording.summary()
    assert (summary.frames, summary.duration_s, summary.complete) == (0, 0, False)


def test_a_recording_can_be_read_while_it_is_written_and_closed(tmp_path):
    path, clock = tmp_path / "worm.h5", VirtualClock()
    saver = Saver(path, METADATA, clock)
    readers = []
    for number in range(5):
        readers.append(open_recording(path))
        saver.add_frame(*frame(number))
        clock.sleep(0.5)
    saver.close(Ending.FINISHED)
    readers.append(open_recording(path))
    assert [(len(r), r.complete) for r in readers] == [(n, n == 5) for n in range(6)]
    for recording in readers:
        with recording:
            check_frames(recording)


def test_reading_takes_no_lock_and_minds_none(finished):
    with h5py.File(finished), open_recording(finished) as recording:
        assert len(recording) == 6
    with open_recording(finished), h5py.File(finished, "r+") as file:
        assert len(file["frames/time_s"]) == 6


def test_hdf5_tools_leave_an_unfinished_file_alone(unfinished):
    before = unfinished.read_bytes()
    assert before.startswith(b"This is an unfinished wormtrack recording")
    for mode in "r", "r+", "a":
        with pytest.raises(OSError, match="signature"):
            h5py.File(unfinished, mode)
    assert unfinished.read_bytes() == before


def test_other_things_are_refused_plainly(tmp_path):
    (tmp_path / "empty.h5").touch()
    (tmp_path / "text.h5").write_text("worm\n" * 5000)
    with h5py.File(tmp_path / "foreign.h5", "w") as file:
        file["frames"] = [1, 2]
        file.attrs["format"] = [1, 2]
        file.attrs["format_version"] = "x"
    for name in "empty.h5", "text.h5", "foreign.h5":
        with pytest.raises(InputError, match=f"{name} is not a wormtrack recording"):
            open_recording(tmp_path / name)
    with pytest.raises(InputError, match="is a folder"):
        open_recording(tmp_path)
    with pytest.raises(InputError, match=r"Cannot open .*missing\.h5"):
        open_recording(tmp_path / "missing.h5")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.h5")
    with pytest.raises(InputError, match="not a file"):
        open_recording(tmp_path / "pipe.h5")


def test_a_newer_version_is_refused(finished, unfinished):
    with h5py.File(finished, "r+") as file:
        file.attrs["format_version"] = 2
    content = bytearray(unfinished.read_bytes())
    content[4096 + 16] = 2
    unfinished.write_bytes(content)
    for path in finished, unfinished:
        with pytest.raises(InputError, match=r"format 2.*Update wormtrack"):
            open_recording(path)


@pytest.mark.parametrize("kept_bytes", [8, 100, 4096, 9000, -1])
def test_a_truncated_file_is_refused_and_points_to_repair(finished, kept_bytes):
    finished.write_bytes(finished.read_bytes()[:kept_bytes])
    with pytest.raises(InputError, match=r"cut short.*wormtrack repair"):
        open_recording(finished)


def test_a_damaged_crop_is_an_error_and_costs_no_other_frame(either, finished):
    with h5py.File(finished) as file:
        place = 4096 + file["crops/offset_bytes"][1] + file["crops/size_bytes"][1] // 2
    content = bytearray(either.read_bytes())
    content[place] ^= 1
    either.write_bytes(content)
    with open_recording(either) as recording:
        with pytest.raises(InputError, match="frame 1 fails its checksum"):
            recording.crop(1)
        assert all(same_image(recording.crop(number), frame(number)[1]) for number in (0, 2, 3, 4, 5))


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.sampled_from([1, 8, 512]), st.booleans())
def test_damage_anywhere_never_gives_a_wrong_pixel(either, rng, size_bytes, zeros):
    content = bytearray(either.read_bytes())
    place = rng.randrange(len(content) - size_bytes)
    content[place : place + size_bytes] = bytes(size_bytes) if zeros else rng.randbytes(size_bytes)
    path = either.with_name("damaged.h5")
    path.write_bytes(content)
    with suppress(InputError), open_recording(path) as recording:
        for number in range(len(recording)):
            assert same_image(recording.crop(number), frame(number)[1])
        for number in {0, 4} & set(recording.full_frame_indices):
            assert same_image(recording.full_frame(number), frame(number)[2])
        recording.summary()


def test_a_copy_saved_again_with_other_layouts_opens(finished, tmp_path):
    def copy(name, item):
        if isinstance(item, h5py.Dataset):
            new.create_dataset(name, data=item[:], compression="gzip").attrs.update(item.attrs)

    with h5py.File(finished) as old, h5py.File(tmp_path / "copy.h5", "w", libver="latest") as new:
        old.visititems(copy)
        new.attrs.update({k: v.decode() if isinstance(v, bytes) else v for k, v in old.attrs.items()})
    with open_recording(tmp_path / "copy.h5") as recording:
        check_frames(recording)
        assert (len(recording), recording.metadata, recording.events) == (6, METADATA, (EVENT,))


def test_columns_may_come_and_go(finished):
    with h5py.File(finished, "r+") as file:
        file["frames/temperature_c"] = np.full(6, 20.5)
        del file["frames/blurred"], file["frames/x_um"]
    with open_recording(finished) as recording:
        assert recording.column("temperature_c").tolist() == [20.5] * 6
        assert repr(recording.row(4)) == repr(frame(4)[0]._replace(blurred=False, x_um=FrameRow(0, 0).x_um))


def test_the_reader_loads_little_and_may_be_left_open_at_exit(finished):
    script = (
        "import sys, h5py; before = set(sys.modules)\n"
        "from tracker.recording.reader import open_recording\n"
        "sys.left_open = open_recording(sys.argv[1])\n"
        "print(*sorted({name.partition('.')[0] for name in set(sys.modules) - before}"
        " - sys.stdlib_module_names - {'numpy', 'h5py'}))"
    )
    root = Path(__file__).parents[3]
    done = subprocess.run([sys.executable, "-c", script, finished], capture_output=True, text=True, cwd=root)
    assert (done.returncode, done.stdout, done.stderr) == (0, "drivers isal tracker\n", "")
