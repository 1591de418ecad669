"""Runs the real recorder on the simulator, and keeps the truth about every camera frame."""

from dataclasses import dataclass

import numpy as np

from drivers.cameras.settings import CameraSettings
from hardware_sim.settings import SimSettings
from tracker import open_recording
from tracker.capture.recorder import Recorder
from tracker.capture.session import Session
from tracker.devices import rig_devices, with_simulator_calibrated
from tracker.finding.finder import WormFinder
from tracker.recording.schema import FrameRow
from tracker.settings.checking import changed
from tracker.settings.plan import Plan
from tracker.settings.rig import SIMULATED_RIG


def simulated_rig(fps=30, stage=None, search=None, **world):
    camera = CameraSettings(driver="sim", frame_rate_hz=fps)
    settings = {"camera": camera, "stage": stage, "search": search, "simulator": SimSettings(**world)}
    return changed(
        SIMULATED_RIG, calibration=with_simulator_calibrated(SIMULATED_RIG).calibration, **settings
    )


def watch_truth(camera):
    """A list that grows by the truth about each frame grabbed."""
    truths, grab = [], camera.grab

    def watched_grab(timeout_s):
        if frame := grab(timeout_s):
            truths.append(camera.truth)
        return frame

    camera.grab = watched_grab
    return truths


@dataclass
class Run:
    summary: object
    columns: dict
    events: tuple
    truths: list
    devices: object

    def __getitem__(self, name):
        return self.columns[name]

    @property
    def kinds(self):
        return [event.kind for event in self.events]

    @property
    def saved_truths(self):
        """The truth about each saved frame."""
        by_centroid = {tuple(truth.centroid_um): truth for truth in self.truths}
        return [by_centroid[point] for point in zip(self["true_x_um"], self["true_y_um"], strict=True)]

    @property
    def errors_um(self):
        return np.hypot(self["x_um"] - self["true_x_um"], self["y_um"] - self["true_y_um"])


def simulate(path, rig, duration_s, rate_hz=2, method="auto", prepare=None, **callbacks):
    devices = rig_devices(rig, fast=True)
    truths = watch_truth(devices.camera)
    if prepare:
        prepare(devices)
    recorder = Recorder(Session(devices, WormFinder(method)), **callbacks)
    summary = recorder.record(path, Plan(rate_hz=rate_hz, duration_s=duration_s))
    with open_recording(path) as recording:
        columns = {name: recording.column(name) for name in FrameRow._fields}
        return Run(summary, columns, recording.events, truths, devices)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))
