"""Trains the small preset and tests it on unseen animals, in about 22 minutes of one core.

Give a folder to keep the recordings and the model in, so that a second run only measures.
After it may come another preset's name. With a GPU, it uses every core and times by the wall clock.
"""

import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.manifold import trustworthiness
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.benchmarks.report import report, report_figure
from tests.shared import DATA
from tests.tracker.analysis.embedding.colony import colony
from tracker.analysis.features.kinematics.shape import Shape
from tracker.analysis.features.worms import features_of
from tracker.analysis.phenotype.api import StrainClassifier
from tracker.analysis.posture.reading import postures_of
from tracker.recording.reader import open_recording

if find_spec("torch"):
    import torch

    from tracker.analysis.embedding.api import apply_embedding, train_embedding
    from tracker.analysis.embedding.inputs.fates import Fates
    from tracker.analysis.embedding.inputs.reading import Wanted, read_pictures
    from tracker.analysis.embedding.inputs.steps import WINDOW, Poses
    from tracker.analysis.embedding.inputs.survey import surveys_of
    from tracker.analysis.embedding.inputs.workers import Workers
    from tracker.analysis.embedding.networks.device import best_device, computing_on
    from tracker.analysis.embedding.networks.encoder import PoseEncoder
    from tracker.analysis.embedding.networks.model import Model, model_from
    from tracker.analysis.embedding.networks.model_file import read_model
    from tracker.analysis.embedding.networks.resnet import standardised
    from tracker.analysis.embedding.report.umap import umap
    from tracker.analysis.embedding.training.stages import summed_errors

MEASURES = "amplitude", "mean absolute curvature"
PROBED_FRAMES = 120  # of each recording


def seconds(work):
    clock = time.perf_counter if torch.cuda.is_available() else time.process_time
    start_s = clock()
    work()
    return clock() - start_s


def shapes_of(midlines):
    """Each frame's amplitude in body lengths and mean absolute curvature in radians per body length."""
    shape = Shape(midlines)
    return np.c_[shape.amplitude_um / shape.length_um, 12 * np.abs(shape.bends_rad).mean(axis=1)]


def pictures_of(survey, frames, shape):
    [read] = read_pictures([Wanted(survey, frames)], shape.size_px, np.copy, Workers(1, lambda *_: None))
    return np.concatenate(read.pieces)


def probed_frames(members, shape):
    """Pictures, their true shapes, and each one's member."""
    pictures, truths, owners = [], [], []
    for member in members:
        if member.kind != "footage":
            [survey] = surveys_of(member.path, Fates())
            frames = np.sort(np.random.default_rng(0).choice(survey.frames, PROBED_FRAMES, replace=False))
            pictures.append(pictures_of(survey, frames, shape))
            truths.append(shapes_of(member.true_midlines()[frames]))
            owners += [member] * len(frames)
    return np.concatenate(pictures), np.concatenate(truths), pd.DataFrame(owners)


def ridge():
    return make_pipeline(StandardScaler(), RidgeCV(np.logspace(-4, 3, 8)))


def report_shapes(where, guesses, truths):
    """The guesses are the trained network's, then the untrained one's. The error is the root mean square."""
    trained, untrained = (np.mean((guess - truths) ** 2, axis=0) for guess in guesses)
    r2s, ratios = 1 - trained / truths.var(axis=0), np.sqrt(trained / untrained)
    for measure, r2, ratio in zip(MEASURES, r2s, ratios, strict=True):
        measured = f"R² {r2:.3f}, {ratio:.3f} of the untrained error"
        report(f"{measure}, {where}", measured, "≥ 0.9, ≤ 0.5", r2 >= 0.9 and ratio <= 0.5)


def shapes_from_poses(model, pictures, truths, owners, real_path):
    """By linear ridge regression, fitted on the training animals."""
    is_held = owners.is_held_out.to_numpy()
    encoders = [PoseEncoder(one.pose, model.shape) for one in (model, Model(model.shape).to(model.device))]
    poses = [encoder(pictures).astype(float) for encoder in encoders]
    fits = [ridge().fit(pose[~is_held], truths[~is_held]) for pose in poses]
    for kind in ("simulated", "replayed"):
        rows = is_held & (owners.kind == kind).to_numpy()
        report_shapes(
            kind, [fit.predict(pose[rows]) for fit, pose in zip(fits, poses, strict=True)], truths[rows]
        )
    shapes_of_real_crops(real_path, encoders, fits, model.shape)


def shapes_of_real_crops(path, encoders, fits, shape):
    """The authors' skeletons stop short of the tips, so they are a yardstick other than the fitted one."""
    with h5py.File(DATA / path.stem / "features.h5") as file:
        points = file["skeletons"][:] @ [1, 1j]
    places = np.linspace(0, points.shape[1] - 1, 49)
    theirs = shapes_of(np.array([np.interp(places, np.arange(len(line)), line) for line in points]))
    with open_recording(path) as recording:
        ours = shapes_of(postures_of(recording).midline_px)
    frames = np.flatnonzero(np.isfinite(theirs + ours).all(axis=1))
    [survey] = surveys_of(path, Fates())
    pictures, theirs, ours = pictures_of(survey, frames, shape), theirs[frames], ours[frames]
    poses = [encoder(pictures).astype(float) for encoder in encoders]
    guesses = [fit.predict(pose) for fit, pose in zip(fits, poses, strict=True)]
    report_shapes("real crops, against their authors' skeletons", guesses, theirs)
    report_shapes("real crops, against our midlines", guesses, ours)
    within = [cross_val_predict(ridge(), pose, theirs, cv=5) for pose in poses]
    report_shapes("real crops, against their authors' skeletons, fitted on the other fifths", within, theirs)


def masked_steps(model, step_s, members, surveys, vectors):
    totals = {}
    for number, (member, survey) in enumerate(zip(members, surveys, strict=True)):
        steps = survey.steps(step_s).among(survey.frames)
        if member.is_held_out and len(windows := steps.windows(overlap=True)):
            rows = vectors["pose_recording"] == number
            poses = Poses(vectors["pose"][rows], vectors["pose_angle_rad"][rows], steps)
            totals[member.kind] = totals.get(member.kind, 0) + summed_errors(model, poses, windows)
    for kind, (ours, repeating) in totals.items():
        ratio, (pose, angle) = ours.sum() / repeating.sum(), ours / repeating
        measured = f"{ratio:.2f} (pose {pose:.2f}, angle {angle:.2f})"
        report(f"squared error at masked steps over repeating, {kind}", measured, "≤ 0.5", ratio <= 0.5)


def coverage(surveys, vectors):
    found = sum(int(survey.found.sum()) for survey in surveys)
    made = int(np.isclose(np.linalg.norm(vectors["pose"], axis=1), 1, atol=1e-3).sum())
    report("frames with a worm that get a pose vector", f"{made:,} of {found:,}", "all", made == found)


def strains(members, table):
    """The classifier leaves out one animal at a time. It is scored on those that the networks never saw."""
    owners = pd.DataFrame(members).query("kind == 'replayed'")
    learned = table.filter(regex="^(pose|behaviour)_").to_numpy()[owners.index]
    measured = pd.DataFrame([features_of(path) for path in owners.path]).to_numpy()
    labels, animals = owners.strain.to_numpy(str), (owners.strain + owners.worm_id).to_numpy(str)
    for name, values in {
        "embeddings": learned,
        "253 features": measured,
        "both": np.c_[learned, measured],
    }.items():
        is_right = np.zeros(len(labels), bool)
        for animal in set(animals):
            out = animals == animal
            classifier = StrainClassifier().fit(values[~out], labels[~out], animals[~out])
            is_right[out] = classifier.predict(values[out]) == labels[out]
        unseen = owners.is_held_out.to_numpy()
        figures = (
            f"{is_right[unseen].mean():.0%} of {unseen.sum()} recordings of "
            f"{len(set(animals[unseen]))} unseen animals; {is_right.mean():.0%} of all {len(labels)}"
        )
        report_figure(f"strain accuracy on replayed postures (chance is 20%), {name}", figures)


def speed(model, pictures):
    @torch.inference_mode()
    def eager(batch):
        parts = model.tensor(pictures).split(batch)
        return torch.cat([model.pose(standardised(part)) for part in parts]).cpu()

    ways = {batch: partial(eager, batch) for batch in (64, 128, 512)}
    ways["ours"] = partial(PoseEncoder(model.pose, model.shape), pictures)
    times_s = pd.DataFrame([{name: seconds(way) for name, way in ways.items()} for _ in range(9)])
    rates = len(pictures) / times_s.median()
    ours, plain = rates["ours"], rates.drop("ours").max()
    measured = f"{ours / plain:.2f}× ({ours:,.0f} against {plain:,.0f} frames/s)"
    report("pose network over eager float32 at its best batch size", measured, "≥ 2×", ours >= 2 * plain)
    cosine = (ways["ours"]() * eager(128).numpy()).sum(axis=1).min()
    report("least cosine similarity to eager float32", f"{cosine:.6f}", "≥ 0.999", cosine >= 0.999)


def agreement_with_cpu(stored, model, pictures):
    def vectors(model):
        pose = PoseEncoder(model.pose, model.shape)(pictures)
        steps = np.c_[pose, np.linspace(0, 1, len(pose), dtype=np.float32)]
        behaviour = model.behaviour(model.tensor(steps.reshape(-1, WINDOW, steps.shape[1])))
        return pose, torch.nn.functional.normalize(behaviour).numpy(force=True)

    for name, here, there in zip(
        ("pose", "behaviour"), vectors(model_from(stored)), vectors(model), strict=True
    ):
        cosine = (here * there).sum(axis=1).min()
        report(f"least cosine similarity of GPU to CPU, {name}", f"{cosine:.6f}", "≥ 0.999", cosine >= 0.999)


def dimensions(pose):
    """The participation ratio: n if n principal components share the variance equally."""
    variances = np.linalg.eigvalsh(np.cov(pose.T))
    used = variances.sum() ** 2 / np.square(variances).sum()
    report_figure("dimensions that the pose vectors use", f"{used:.1f} of {len(variances)}")


def map_quality(pose):
    """Against umap-learn, where that is installed."""
    points = pose[np.random.default_rng(0).choice(len(pose), 2000, replace=False)]
    ours = trustworthiness(points, umap(points), n_neighbors=30)
    if find_spec("umap"):
        from umap import UMAP

        settings = {"n_components": 3, "n_neighbors": 30, "min_dist": 0.25, "random_state": 42, "n_jobs": 1}
        places = UMAP(**settings, compatibility_layout=True).fit_transform(points)
        theirs = trustworthiness(points, places, n_neighbors=30)
        report("the map's trustworthiness", f"{ours:.3f}", f"umap-learn's {theirs:.3f}", ours > theirs - 0.01)


def measure(folder, results, preset):
    everyone, model_path = colony(folder), folder / f"{preset}.safetensors"
    has_gpu = torch.cuda.is_available()
    jobs = None if has_gpu else 1
    members = [member for member in everyone if member.is_held_out or member.kind == "replayed"]
    paths = [member.path for member in members]
    if not model_path.exists():
        taught = [member.path for member in everyone if not member.is_held_out]
        minutes = seconds(lambda: train_embedding(taught, model_path, preset, jobs=jobs)) / 60
        report(f"training, {preset} preset", f"{minutes:.1f} minutes", "15 on two cores", minutes <= 15)
    apply_s = seconds(lambda: apply_embedding(model_path, paths, results, jobs=jobs))
    with h5py.File(results / "embeddings.h5") as file:
        vectors = {name: file[name][:] for name in ("pose", "pose_recording", "pose_angle_rad")}
    report(
        "apply, from files to the report", f"{len(vectors['pose']) / apply_s:.0f} frames/s", "reported", True
    )
    stored, surveys = read_model(model_path), surveys_of(paths, Fates())
    model, step_s = model_from(stored).to(best_device()), stored.facts.time_step_s
    coverage(surveys, vectors)
    dimensions(vectors["pose"])
    masked_steps(model, step_s, members, surveys, vectors)
    pictures, truths, owners = probed_frames(everyone, model.shape)
    shapes_from_poses(model, pictures, truths, owners, folder / "wormpose-sample.h5")
    speed(model, pictures[:2048])
    if has_gpu:
        agreement_with_cpu(stored, model, pictures[:: len(pictures) // 360][: 30 * WINDOW])
    strains(members, pd.read_csv(results / "embeddings.csv"))
    map_quality(vectors["pose"])


def main():
    if not (find_spec("torch") and DATA.is_dir()):
        print("Skipped: it needs the embed extra and ../shared.")
        return
    torch.set_num_threads(1)
    with TemporaryDirectory() as scratch, computing_on(best_device()):
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        folder.mkdir(exist_ok=True)
        measure(folder, Path(scratch) / "results", sys.argv[2] if len(sys.argv) > 2 else "small")


if __name__ == "__main__":
    main()
