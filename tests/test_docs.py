"""The examples in the docs work."""

import re
from pathlib import Path

import pytest

import tracker
from tests.simulation import simulated_rig
from tracker.settings.rig import SIMULATED_RIG, SearchSettings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = "docs", "drivers", "gui", "hardware_sim", "tests", "tracker"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_script_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("recording.md", "python")[0], names)
    assert 3 < names["summary"].frames < 100


def test_the_overnight_script_outlasts_a_fault_and_gives_up_on_a_lost_worm(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec(blocks("recording.md", "python")[1], names)
    rig = simulated_rig(1, search=SearchSettings(radius_um=0))
    names["overnight"](rig, ["a", "b"], fast=True, rate=1, duration=2, faults=["camera-frozen@0+99"])
    names["overnight"](rig, ["c"], fast=True, rate=1, duration=2)
    names["overnight"](rig, ["d"], fast=True, rate=1, duration=3600, faults=["worm-moved@2"])
    outcomes = [line.split()[1] for line in capsys.readouterr().out.splitlines()]
    assert outcomes == ["failed:", "failed:", "finished", "stopped"]


def test_a_labs_own_test_passes(tmp_path):
    names = {}
    exec(blocks("testing.md", "python")[0], names)
    names["test_a_pulled_cable_costs_positions_but_no_frames"](tmp_path)


def test_the_simulator_page_states_the_defaults(tmp_path):
    (tmp_path / "rig.toml").write_text(blocks("simulator.md", "toml")[0], "utf-8")
    assert tracker.load_rig(tmp_path / "rig.toml").model_dump() == SIMULATED_RIG.model_dump()


def test_the_example_rig_loads(tmp_path):
    (tmp_path / "rig.toml").write_text(blocks("rig.md", "toml")[0], "utf-8")
    assert tracker.load_rig(tmp_path / "rig.toml").stage.port == "COM4"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_source_files_that_the_docs_name_exist():
    sources = [path.as_posix() for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
    named = {name for page in PAGES for name in re.findall(r"`([\w/]+\.py)`", page.read_text("utf-8"))}
    missing = {name for name in named if not any(source.endswith(f"/{name}") for source in sources)}
    assert missing == {"test_lab.py"}  # the reader's own
