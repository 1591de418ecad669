"""A model that a released version stored gives the same vectors. Never remake the fixture."""

import lzma
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")

from tracker.analysis.embedding.networks.model import model_from  # noqa: E402
from tracker.analysis.embedding.networks.model_file import read_model  # noqa: E402


def test_format_1(tmp_path):
    stored = Path(__file__).parent / "fixtures" / "v1-model.safetensors.xz"  # tiny, with repeating weights
    (tmp_path / "model").write_bytes(lzma.decompress(stored.read_bytes()))
    model = model_from(read := read_model(tmp_path / "model"))
    poses = model.pose(torch.arange(12 * 32 * 16).sin().reshape(12, 1, 32, 16))
    behaviours = model.behaviour(torch.cat([poses, torch.linspace(0, 1, 12)[:, None]], 1)[None])
    assert read.facts.time_step_s == 0.5
    assert poses[0, :4].tolist() == pytest.approx([0.0787, -0.094, 0.0504, -0.0825], abs=1e-3)
    assert behaviours[0, :4].tolist() == pytest.approx([-0.5088, -0.36, -1.6322, 0.4161], abs=1e-3)
