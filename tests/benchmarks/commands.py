"""Footage, `info`, `repair` and the rig's commands, by API and by command. Needs 3 GB of disk."""

import shutil
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import tifffile

import tracker
from tests.benchmarks.cost import cost_of_command
from tests.benchmarks.report import report
from tests.shared import shared_tool
from tracker.recording.log import UNFINISHED_HEAD

USUAL_FRAMES, FPS = 600, 10
RIG = '[camera]\ndriver = "sim"\n[stage]\ndriver = "sim"\n[simulator]\nseed = 2027\n'


def write_video(path, images):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "ultrafast"})
        stream.cctx.width, stream.cctx.height = 640, 480
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "gray")))
        container.mux(stream.encode())


def write_stack(path, images):
    with tifffile.TiffWriter(path) as stack:
        for image in images:
            stack.write(image, contiguous=True)


def write_folder(path, images):
    path.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(path / f"{number}.jpg"), image)


FOOTAGE = {"video.mp4": write_video, "stack.tif": write_stack, "images": write_folder}


def processor_s(action, *arguments, **options):
    start_s = time.process_time()
    action(*arguments, **options)
    return time.process_time() - start_s


def report_growth(what, api_s, usual, long):
    slower, larger = long.processor_s / usual.processor_s, long.peak_mb / usual.peak_mb
    measured = (
        f"API {api_s:.2f} s; command {usual.processor_s:.2f} s and {usual.peak_mb:.0f} MB; "
        f"ten times as long, {slower:.1f}× the time and {larger:.2f}× the memory"
    )
    report(what, measured, "≤ 10× each", slower <= 10 and larger <= 10)


def footage(folder):
    """Returns the recordings of the last kind of footage, of the usual length and of ten times it."""
    images = []
    options = {"sim": True, "fast": True, "seed": 2027, "fps": FPS, "rate": FPS}
    tracker.record(
        duration=USUAL_FRAMES / FPS,
        out=folder / "simulated.h5",
        on_frame=lambda snapshot: images.append(snapshot.image),
        **options,
    )
    baseline_s = processor_s(list, map(shared_tool("baselines").find, images)) * USUAL_FRAMES / len(images)
    print(f"The baseline's finding alone, on {USUAL_FRAMES} frames: {baseline_s:.2f} s")
    for name, write in FOOTAGE.items():
        source, costs, recordings = folder / name, [], []
        for frames in (10 * USUAL_FRAMES, USUAL_FRAMES):
            shutil.rmtree(source, ignore_errors=True)
            write(source, islice(cycle(images + images[::-1]), frames))
            recordings.insert(0, folder / f"{name}-{frames}.h5")
            costs.insert(
                0, cost_of_command("record", "--video", source, "--fps", FPS, "--out", recordings[0])
            )
        api_s = processor_s(tracker.record, video=source, fps=FPS, out=folder / f"{name}.h5")
        report_growth(f"`record --video {name}`, {USUAL_FRAMES} frames of 640×480", api_s, *costs)
    return recordings


def summary_of(path):
    with tracker.open_recording(path) as recording:
        return recording.summary()


def reading(usual, long):
    for state in ("a finished", "an interrupted"):
        costs = (cost_of_command("info", path) for path in (usual, long))
        report_growth(f"`info` on {state} recording", processor_s(summary_of, usual), *costs)
        for path in (usual, long):
            with path.open("r+b") as file:
                file.write(UNFINISHED_HEAD)
    costs = (cost_of_command("repair", path, "--out", f"{path}.copy") for path in (usual, long))
    report_growth("`repair`", processor_s(tracker.repair, usual, f"{usual}.api"), *costs)


def rig_commands(rig):
    rig.write_text(RIG)
    for command, options, action in (
        ("home", ["--here"], lambda: tracker.home(rig, here=True)),
        ("move", ["--to", 500, 0], lambda: tracker.move(rig, 500, 0)),
        ("calibrate", [], lambda: tracker.calibrate(rig)),
    ):
        command_s = cost_of_command(command, "--rig", rig, *options).processor_s
        print(f"`{command}` on the simulator: API {processor_s(action):.2f} s; command {command_s:.2f} s")


def main():
    with tempfile.TemporaryDirectory() as name:
        reading(*footage(Path(name)))
        rig_commands(Path(name) / "rig.toml")


if __name__ == "__main__":
    main()
