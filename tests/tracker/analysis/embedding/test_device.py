"""What can be tried of a GPU without one: every tensor must be on the device that its partners are on."""

from dataclasses import replace

import pytest

pytest.importorskip("torch")

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from drivers.errors import WormtrackError
from tracker.analysis.embedding.api import apply_embedding, train_embedding
from tracker.analysis.embedding.applying import apply
from tracker.analysis.embedding.networks.device import computing_on
from tracker.analysis.embedding.networks.resnet import PoseNetwork
from tracker.analysis.embedding.training import objectives, presets, train

CPU, ELSEWHERE = torch.device("cpu"), torch.device("meta")


class Remote(torch.Tensor):
    """It claims to be on another device, and so NumPy cannot read it, but it holds real values."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    @torch.inference_mode(False)
    def __new__(cls, values):
        remote = cls._make_wrapper_subclass(
            cls, values.shape, values.stride(), values.storage_offset(), dtype=values.dtype, device=ELSEWHERE
        )
        remote.values_here = values
        return remote

    @classmethod
    def __torch_dispatch__(cls, function, types, arguments=(), options=None):
        raise AssertionError("used outside AsOnAGpu")


class AsOnAGpu(TorchDispatchMode):
    """Works on the CPU, but as CUDA does, it lets only copies and single numbers cross between devices."""

    remote_calls = 0

    @classmethod
    def _should_skip_dynamo(cls):
        return False  # skipping imports the compiler, which takes seconds

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        given = tree_leaves((arguments, options))
        tensors = [leaf for leaf in given if isinstance(leaf, torch.Tensor)]
        devices = [leaf for leaf in given if isinstance(leaf, torch.device)]
        is_remote = any(isinstance(tensor, Remote) for tensor in tensors)
        if is_remote and function is not torch.ops.aten.copy_.default:
            assert all(isinstance(tensor, Remote) or not tensor.ndim for tensor in tensors), function
        is_remote = devices == [ELSEWHERE] if devices else is_remote
        self.remote_calls += is_remote
        here = tree_map_only(Remote, lambda remote: remote.values_here, (arguments, options or {}))
        here, options = tree_map_only(torch.device, lambda _: CPU, here)
        result = function(*here, **options)
        if not devices and here and result is here[0]:
            return arguments[0]
        return tree_map_only(torch.Tensor, Remote, result) if is_remote else result


def test_training_resuming_and_applying_keep_to_the_device(model, tmp_path, monkeypatch):
    shape = presets.PAPER.shape.model_copy(update={"channels": 2, "height_px": 32, "width_px": 32})
    monkeypatch.setitem(presets.PRESETS, "paper", replace(presets.PAPER, shape=shape))
    for module in (train, apply):
        monkeypatch.setattr(module, "best_device", lambda: ELSEWHERE)
    source, out = model.with_name("a.h5"), tmp_path / "model"

    def stop(stage, done, total):
        if stage == "Encoding poses":
            raise KeyboardInterrupt

    with AsOnAGpu() as device:
        with pytest.raises(KeyboardInterrupt):
            train_embedding(source, out, "paper", 1, on_progress=stop)
        train_embedding(source, out, "paper", 1)
        assert apply_embedding(out, source, tmp_path / "out").behaviours == 1
    assert device.remote_calls > 1000


def test_the_small_preset_s_loss_keeps_to_the_device():
    with AsOnAGpu():
        objective = objectives.Brief(PoseNetwork(presets.SMALL.shape.model_copy(update={"channels": 2})))
        assert isinstance(objective.to(ELSEWHERE)(torch.rand(2, 1, 64, 32, device=ELSEWHERE)), Remote)


def test_a_gpu_whose_driver_is_too_old_is_left_alone(monkeypatch):
    """PyTorch counts it, although it calls CUDA unavailable."""
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_rng_state", pytest.fail)
    with computing_on(CPU):
        assert not torch.backends.cudnn.allow_tf32


@pytest.mark.parametrize(
    "fault",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 1.00 GiB."),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("cuDNN error: CUDNN_STATUS_NOT_INITIALIZED"),
    ],
    ids=["memory", "cuBLAS", "cuDNN"],
)
def test_a_gpu_that_fails_is_explained(fault, model, tmp_path):
    def fail(stage, done, total):
        raise fault

    source = model.with_name("a.h5")
    with pytest.raises(WormtrackError, match=r"The GPU failed: .*--preset small.*CUDA_VISIBLE_DEVICES"):
        train_embedding(source, tmp_path / "model", on_progress=fail)
    with pytest.raises(WormtrackError, match=r"The GPU failed: [^.]*\. To use the CPU"):
        apply_embedding(model, source, tmp_path / "out", on_progress=fail)
    assert not list(tmp_path.iterdir())
