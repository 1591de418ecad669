import subprocess
import sys

import pytest

from tests.commands import PIPES, wormtrack
from tests.tracker.analysis.embedding.drawing import write_recording

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from tracker.cli.main import main; main()"


def test_without_the_extra_there_is_help_and_advice():
    def run(*arguments):
        return subprocess.run([sys.executable, "-c", WITHOUT_TORCH, "embed", *arguments], **PIPES)

    assert "--preset" in run("train", "--help").stdout
    refused = run("apply", "model", "a.h5", "--out", "out")
    assert (refused.returncode, 'pip install ".[embed]"' in refused.stderr) == (2, True)


def test_train_then_apply(tmp_path):
    pytest.importorskip("torch")
    write_recording(tmp_path / "a.h5")
    said = wormtrack(
        "embed", "train", ".", "--out", "model", "--preset", "small", "--epochs", 1, cwd=tmp_path
    )
    assert "Frames      16" in said
    (tmp_path / "junk.h5").write_text("junk")
    said = wormtrack("embed", "apply", "model", ".", "--out", "out", status=2, cwd=tmp_path)
    assert all(
        words in said for words in ("Poses       16", "Embedding recordings: 1 of 1", "Error: junk.h5")
    )
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "embeddings.h5",
        "embeddings.csv",
        "report.html",
    }
