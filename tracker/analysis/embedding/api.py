"""What scripts call. Importing it without the extra says how to install that."""

from drivers.errors import InputError
from drivers.extras import install_advice

try:
    import safetensors.torch  # noqa: F401
except ImportError as error:
    raise InputError(
        f"Embeddings need PyTorch and safetensors ({error}). {install_advice('embed')}"
    ) from error

from tracker.analysis.embedding.applying import Applied, apply_embedding
from tracker.analysis.embedding.training import Training, train_embedding

__all__ = ["Applied", "Training", "apply_embedding", "train_embedding"]
