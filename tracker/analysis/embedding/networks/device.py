"""Runs the networks on a CUDA GPU where there is one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from drivers.errors import WormtrackError

# Those of cuBLAS and cuDNN have no class of their own.
GPU_FAULT = re.compile("CUDA|cuDNN|unable to find an engine")


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def computing_on(device: torch.device, advice: str = "") -> Iterator[None]:
    """Leaves the caller's random numbers as they were, and explains a GPU that is too small, old or busy."""
    # A GPU whose driver is too old is counted too, but cannot be asked for its random state.
    gpus = range(torch.cuda.device_count() if device.type == "cuda" else 0)
    try:
        with (
            torch.random.fork_rng(gpus),
            # By default a GPU rounds a convolution's inputs to 10 bits, and its vectors would not be a CPU's.
            torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False),
        ):
            yield
    except RuntimeError as error:
        if not GPU_FAULT.search(str(error)):
            raise
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise WormtrackError(
            f"The GPU failed: {cause}. {advice}To use the CPU, set CUDA_VISIBLE_DEVICES to -1."
        ) from error
