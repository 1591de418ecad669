import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from tests.tracker.analysis.embedding.drawing import crop_of
from tracker.analysis.embedding.inputs.pictures import shrunk, upright
from tracker.analysis.embedding.networks import resnet, transformer
from tracker.analysis.embedding.networks.encoder import PoseEncoder
from tracker.analysis.embedding.training import augmenting, fitting, objectives, presets


def pictures_for(shape, count):
    made = (upright(*crop_of(time_s, curl_rad=time_s), 100)[0] for time_s in np.linspace(0, 5, count))
    return np.array([shrunk(picture, shape.height_px, shape.width_px) for picture in made])


def waves(count):
    """Sequences of a pose that goes round a circle, each at its own speed."""
    phases = 6.3 * torch.rand(count, 1) + (0.3 + 0.5 * torch.rand(count, 1)) * torch.arange(12)
    return torch.stack([phases.sin(), phases.cos()] * 32 + [phases / 5], dim=2)


def test_the_paper_preset_is_a_resnet_18():
    network = resnet.PoseNetwork(presets.PAPER.shape)
    weights = sum(part.numel() for name, part in network.named_parameters() if not name.startswith("head"))
    assert weights == 11_689_512 - 513_000 - 2 * 64 * 7 * 7  # less its classifier and two colours


def test_the_vicreg_loss_has_the_published_terms():
    spread = torch.tensor([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
    assert objectives.vicreg_loss(spread, spread) == 0
    assert objectives.vicreg_loss(spread, spread + 0.1) == pytest.approx(25 * 0.01)
    assert objectives.vicreg_loss(0 * spread, 0 * spread) == pytest.approx(25 * 0.99)
    assert objectives.vicreg_loss(spread[:, [0, 0]], spread[:, [0, 0]]) == pytest.approx(2 * (4 / 3) ** 2)


@pytest.mark.parametrize("preset", presets.PRESETS.values(), ids=presets.PRESETS)
def test_the_fast_encoder_gives_the_plain_network_s_vectors(preset):
    torch.manual_seed(0)
    network, pictures = resnet.PoseNetwork(preset.shape), pictures_for(preset.shape, 4)
    inputs = resnet.standardised(torch.from_numpy(pictures))
    with torch.no_grad():
        for layer in network.modules():
            layer.momentum = None
        network(inputs)  # so that the batch norms do something
        expected = network.eval()(inputs).numpy()
    assert PoseEncoder(network, preset.shape)(pictures) == pytest.approx(expected, abs=1e-3)
    assert np.abs(expected[0] - expected[1]).max() > 0.05


@pytest.mark.parametrize(
    ("preset", "augment"), [(presets.SMALL, augmenting.gentle), (presets.PAPER, augmenting.published)]
)
def test_each_copy_of_a_picture_is_changed_in_its_own_way_and_keeps_its_worm(preset, augment):
    torch.manual_seed(0)
    copies = resnet.standardised(torch.from_numpy(pictures_for(preset.shape, 1))).repeat(32, 1, 1, 1)
    changed = augment(copies)
    assert len(changed.flatten(1).unique(dim=0)) == 32
    smooth = torch.nn.functional.avg_pool2d(changed, 4).flatten(1)
    assert ((smooth - smooth.median(dim=1, keepdim=True).values).abs().amax(dim=1) > 0.1).all()


def test_the_pose_network_learns_that_a_mirror_image_is_the_same_pose(tmp_path):
    torch.manual_seed(0)
    network = resnet.PoseNetwork(presets.SMALL.shape.model_copy(update={"channels": 4}))
    objective = objectives.Brief(network)
    pictures = resnet.standardised(torch.from_numpy(pictures_for(presets.SMALL.shape, 12)))

    def own_mirror_over_others():
        distances = torch.cdist(*network(torch.cat([pictures, pictures.flip(3)])).chunk(2))
        return distances.diagonal().mean() / distances.mean()

    assert own_mirror_over_others() > 0.9
    schedule, rows = presets.Schedule(epochs=80, batch=12, learning_rate=1e-2), np.arange(12)
    fitting.fit(objective, lambda _: objective(pictures), rows, schedule, 0, tmp_path / "a", lambda *_: None)
    assert own_mirror_over_others() < 0.6


def test_masked_steps_are_hidden_from_the_guess(monkeypatch):
    monkeypatch.setattr(transformer, "_errors", lambda guesses, tokens: guesses)
    network, sequences = transformer.BehaviourNetwork(presets.SMALL.shape).eval(), waves(3)
    other_end, other_start = sequences.clone(), sequences.clone()
    other_end[:, 7:], other_start[:, 5] = 9, 9
    assert torch.equal(network.errors(other_end), network.errors(sequences))
    assert not torch.allclose(network.errors(other_start), network.errors(sequences))


def test_a_behaviour_vector_heeds_all_twelve_steps_but_neither_heading_nor_mirror():
    network, sequence = transformer.BehaviourNetwork(presets.SMALL.shape).eval(), waves(1)
    turned = transformer.mirrored(sequence + 2 * (torch.arange(65) == 64))
    assert torch.allclose(network(turned), network(sequence), atol=1e-5)
    one_step_changed = sequence + torch.eye(12)[..., None]
    assert ((network(one_step_changed) - network(sequence)).abs().amax(dim=1) > 1e-3).all()


def test_the_transformer_learns_to_carry_a_wave_on(tmp_path):
    torch.manual_seed(0)
    network, sequences, unseen = transformer.BehaviourNetwork(presets.PAPER.shape), waves(320), waves(100)
    schedule = presets.Schedule(epochs=6, batch=16, learning_rate=2e-3)

    def loss_of(rows):
        return network.errors(sequences[rows]).sum()

    fitting.fit(network, loss_of, np.arange(320), schedule, 0, tmp_path / "saved", lambda *_: None)
    assert network.errors(unseen).sum() < 0.25 * network.errors_of_repeating(unseen).sum()
