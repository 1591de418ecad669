import csv
import html
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.tracker.analysis.phenotype.report.made_up import made_up
from tracker.analysis.features.batch import Batch
from tracker.analysis.features.batching.job import Failure
from tracker.analysis.phenotype.classifying.selection import notes_on_selection
from tracker.analysis.phenotype.clustering.notes import notes_on_clusters
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.recordings import notes_on, reasons_left_out
from tracker.analysis.phenotype.report.sections.clusters import cluster_parts
from tracker.analysis.phenotype.report.sections.conclusions import split_notes
from tracker.analysis.phenotype.report.sections.strains import prototype_parts
from tracker.analysis.phenotype.report.tables import TABLES
from tracker.analysis.phenotype.report.words import amount, number, percent
from tracker.analysis.phenotype.report.writing import write_report
from tracker.analysis.phenotype.results import NO_STRAIN

STRAINS = ("N2", "=x", "<blink>", "007")
RESULTS = made_up(STRAINS)
PARTS = ("components", "scalings", "prototypes", "selection", "validation", "clusters", "effects")


class Report:
    def __init__(self, results, folder):
        self.folder = folder
        self.page = write_report(results, folder).read_text("utf-8")
        self.words = html.unescape(self.page[self.page.index("<body>") : self.page.index("</main>")])
        self.figures = json.loads(re.search(r'id="content">(.*?)</script>', self.page)[1])["figures"]
        self.summary = json.loads((folder / "summary.json").read_text(), parse_constant=pytest.fail)

    def table(self, name):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return Report(RESULTS, tmp_path_factory.mktemp("report"))


def test_the_summary_says_what_to_conclude(report):
    for sentence in (
        "The strains can be told apart.",
        "90% of recordings (likely between 70% and 97%). Guessing would give 25%.",
        "It most often mistakes 007 for N2 (33%).",
        "fall into 2 clusters. A second way of counting finds 3",
        "Strains that share a cluster: N2 and <blink>; =x and 007.",
        "1 resembles =x and 1 resembles none of them",
        "margins are wide for N2 (6)",
        "Not used as features: “plate”",
    ):
        assert sentence in report.words[: report.words.index("</section>")]
    assert "<blink>" not in report.page


def test_both_amounts_of_a_difference_have_their_unit(report):
    assert re.search(r"The clearest is “.*?”: \S+ (µm²?) against \S+ \1\.", report.words)
    units = "°", "°/s", "µm", "1/min", ""
    assert [amount(40.2, unit) for unit in units] == ["40.2°", "40.2°/s", "40.2 µm", "40.2/min", "40.2"]


def test_an_accuracy_within_chance_claims_nothing(tmp_path):
    results = replace(RESULTS, validation=replace(RESULTS.validation, chance=0.75))
    assert "These data do not show that the strains can be told apart" in Report(results, tmp_path).words


def test_a_doubt_about_the_day_comes_with_the_verdict(tmp_path):
    report = Report(replace(RESULTS, may_be_the_day=True), tmp_path)
    assert "the cause may be the day" in report.words
    assert "The strains can be told apart" not in report.words
    assert report.summary["may_be_the_day"]


def test_the_gap_is_captioned_by_the_rule_that_chose():
    def caption(**changes):
        return cluster_parts(replace(RESULTS, clusters=replace(RESULTS.clusters, **changes)))[1].caption

    assert "on which the next does not" in caption(k_gap_published=2)
    assert "on which no later one" in caption(k_gap_published=1)
    assert "with this table's correlations" in caption(k_gap_published=3, is_gap_against_clouds=True)


def test_a_handful_of_animals_proves_nothing(tmp_path):
    summary = Report(made_up(STRAINS[:3], each=2), tmp_path).words.partition("</section>")[0]
    assert "too few animals to say" in summary
    assert "too few recordings to say whether they form clusters" in summary
    assert "<strong>" not in summary  # no headline figure


def test_notes_on_the_method_stay_out_of_the_summary():
    clusters = replace(RESULTS.clusters, jump_power=-1, k_gap=int(RESULTS.clusters.ks[-1]))
    effort = Effort(most_pair_rows=1, most_pair_features=1, most_tested_rows=1)
    technical = notes_on_clusters(clusters, 24, effort) + notes_on_selection(
        RESULTS.selection, np.arange(24) % 6, effort
    )
    assert len(technical) == 7
    plain = "Left out were tried.h5: No worm was found in it."  # whatever its words
    assert split_notes(replace(RESULTS, notes=(*technical, plain))) == ([plain], technical)


def test_doubts_about_files_are_noted():
    a, b, c = (Path("day", f"{name}.h5") for name in "abc")
    batch = Batch(Path(), followed=[a], with_other_animal=[b], with_wrong_scale=[c])
    assert notes_on(batch, dict.fromkeys([a, c], "It is {empty}.")) == [
        "A stage seems to have followed the worm in a.h5, so speeds on the plate are missing.",
        "Only the animal seen longest was measured in b.h5: there seem to be others.",
        "The calibration was wrong for c.h5, so frames with no scale were left out.",
        "Left out a.h5, c.h5: It is {empty}.",
    ]


def test_reasons_name_no_folder():
    a, b, export = Path("day", "a.h5"), Path("day", "b.h5"), Path("day", "b.wcon")
    failed = {a: Failure(f"{a.absolute()} is damaged. Repair {a.absolute()}.", is_bad_input=True)}
    batch = Batch(Path(), failed=failed, left_out={export: f"it is an export of {b}"})
    assert reasons_left_out(batch) == {
        a: "This file is damaged. Repair a.h5.",
        export: "It is an export of b.h5.",
    }


def test_distances_are_shaded_from_zero():
    (shades,) = prototype_parts(RESULTS)[1].figure["data"]
    assert (shades["zmin"], shades["zmax"]) == (0, RESULTS.prototypes.distances.max())


def test_programs_get_the_headline_figures(report):
    expected = {"rows": 24, "features": 12, "clusters_gap": 2, "clusters_jump": 3, "accuracy": 0.9}
    assert report.summary.items() >= (expected | {"accuracy_published": 0.9}).items()
    assert report.summary["strains"] == dict.fromkeys(STRAINS, 6)


def test_the_tables_hold_the_results(report):
    assert {path.name for path in report.folder.glob("*.csv")} == set(TABLES)
    last = report.table("confusion.csv")[-1]
    assert (last["strain"], float(last["N2"]), float(last["'007"])) == ("'007", 1 / 3, 2 / 3)
    effect = report.table("effects.csv")[13]
    assert (effect["strain"], effect["feature"]) == ("<blink>", RESULTS.features[1])
    assert float(effect["hedges_g"]) == RESULTS.effects.hedges_g[2, 1]
    assert float(effect["control_mean"]) == RESULTS.effects.means[0, 1]
    assert effect["unit"] == "µm"


def test_each_dot_names_its_worm(report):
    dots = report.figures[0]["data"][3]
    assert dots["text"][:2] == ["worm-18.h5<br>007, mistaken for N2", "worm-19.h5<br>007"]
    assert dots["x"][0] == round(RESULTS.components.scores[18, 0], 3)


def test_names_that_are_numbers_label_their_own_columns(report):
    """Plotly looks a tick up among the categories first, so position 1 would land on cluster "1"."""
    figure = next(f for f in report.figures if f["data"][0].get("x") == ["1", "2"])
    assert figure["layout"]["xaxis"]["tickvals"] == figure["layout"]["xaxis"]["ticktext"] == ["1", "2"]


def test_with_no_labels_and_no_parts_the_answers_are_null(tmp_path):
    bare = replace(RESULTS, strains=(), strain_of_row=np.full(24, NO_STRAIN), **dict.fromkeys(PARTS))
    report = Report(bare, tmp_path)
    assert [report.summary[key] for key in ("accuracy", "accuracy_published", "clusters_gap")] == [None] * 3
    assert "The recordings have no labels" in report.words


def test_many_strains_get_a_chooser_and_a_short_summary(tmp_path):
    report = Report(made_up([f"s{number}" for number in range(45)], each=2), tmp_path)
    assert len(report.figures[0]["data"]) == 1
    assert report.figures[0]["layout"]["updatemenus"][0]["buttons"][2]["args"] == [
        {"selectedpoints": [[2, 3]]}
    ]
    assert "34 more strains differ too" in report.words


def test_numbers_are_rounded_without_misleading():
    shares = {0: "0%", 0.0001: "< 0.1%", 0.5: "50%", 0.9987: "99.9%", 0.99999: "> 99.9%", 1: "100%"}
    assert {share: percent(share) for share in shares} == shares
    assert list(map(number, (1234.5, -0.012345, 2e-7, np.nan))) == ["1,234", "−0.0123", "2e-07", "–"]
