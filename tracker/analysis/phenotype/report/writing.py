"""Writes the output folder."""

import io
import json
from pathlib import Path

import numpy as np

from tracker.analysis.pages.page import write_page
from tracker.analysis.pages.parts import Section
from tracker.analysis.phenotype.report.sections import clusters, conclusions, differences, method, strains
from tracker.analysis.phenotype.report.summary import summary_of
from tracker.analysis.phenotype.report.tables import TABLES
from tracker.analysis.phenotype.results import Results
from tracker.analysis.tables.writing import write_table
from tracker.recording.files import new_file
from tracker.words import counted

PAGE, SUMMARY = "report.html", "summary.json"
REPORT_FILES = PAGE, SUMMARY, *TABLES
SECTIONS = {
    "Summary": conclusions.summary_parts,
    "Map": strains.map_parts,
    "Resemblance": strains.resemblance_parts,
    "Differences": differences.difference_parts,
    "Telling strains apart": strains.accuracy_parts,
    "Prototypes": strains.prototype_parts,
    "Clusters": clusters.cluster_parts,
    "Features": method.feature_parts,
    "Data": method.data_parts,
}


def write_report(results: Results, folder: Path) -> Path:
    """Returns the page."""
    for name, table_of in TABLES.items():
        if (table := table_of(results)) is not None:
            write_table(table, folder / name)
    with new_file(folder / SUMMARY) as file, io.TextIOWrapper(io.BufferedWriter(file), "ascii") as text:
        json.dump(summary_of(results), text, indent=2, allow_nan=False)
    sections = [Section(title, parts_of(results)) for title, parts_of in SECTIONS.items()]
    write_page(folder / PAGE, "Phenotype report", _subtitle(results), sections)
    return folder / PAGE


def _subtitle(results: Results) -> str:
    animals = counted(len(np.unique(results.animal_of_row)), "animal")
    facts = [
        results.source,
        f"{counted(len(results.row_names), 'recording')} of {animals}",
        counted(len(results.strains), "strain") if results.strains else "no labels",
        counted(len(results.features), "feature"),
    ]
    return " · ".join(filter(None, facts))
