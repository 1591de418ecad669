import re

import pandas as pd

from tests.tracker.analysis.features.reference import PAGE, current_page
from tests.tracker.analysis.features.tracks import steady, write_wcon
from tracker.analysis.features.batching.series_files import series_table
from tracker.analysis.features.cleaning.quality import QUALITY
from tracker.analysis.features.series import series_of

GUIDE = PAGE.with_name("measuring.md").read_text("utf-8")


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == current_page(), (
        "Run python -m tests.tracker.analysis.features.reference"
    )


def test_the_guide_names_every_other_column():
    series = [name for name in series_table(series_of(steady())) if not re.search(r"\d", name)]
    assert [
        name for name in (*series, *(f"quality_{name}" for name in QUALITY)) if f"`{name}`" not in GUIDE
    ] == []


def test_the_guides_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wcon(tmp_path / "recordings" / "worm.wcon", steady())
    [example] = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    exec(example.replace(".h5", ".wcon"), {})
    assert len(pd.read_csv("features.csv")) == 1
