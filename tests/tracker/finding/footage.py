"""Real clips and hard scenes, scored against their model-labelled reference boxes."""

import cv2

from tests.shared import DATA, shared_tool
from tracker.finding.finder import WormFinder

CLIPS = ("wormspy-tracking", "wenlab-darkfield")


def read_clip(name):
    """Its frames, and the reference box of each that has one."""
    video, frames = cv2.VideoCapture(str(next((DATA / name).glob("clip.*")))), []
    while (image := video.read()[1]) is not None:
        frames.append(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
    video.release()
    return frames, shared_tool("score_crops").read_reference(DATA / name / "boxes.csv")


def draw_scene(name, seed):
    scenes = shared_tool("hard_scenes")
    frames, boxes = zip(*scenes.frames(scenes.SCENES[name], seed), strict=True)
    return frames, dict(enumerate(boxes))


def share_right(frames, reference, played=slice(None)):
    finder = WormFinder()
    crops = {i: (found := finder.find(frames[i])) and found.box for i in range(len(frames))[played]}
    scored = {i: box for i, box in reference.items() if i in crops}
    return 1 - len(shared_tool("score_crops").wrong_frames(scored, crops)) / len(scored)
