"""Applies a model to recordings: their vectors, a table with a row for each, and a report."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tracker.analysis.embedding.applying.table import table_row
from tracker.analysis.embedding.applying.vector_file import vector_file
from tracker.analysis.embedding.applying.vectors import embed
from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.reading import Wanted
from tracker.analysis.embedding.inputs.strays import with_strays_marked
from tracker.analysis.embedding.inputs.survey import Survey
from tracker.analysis.embedding.inputs.workers import Workers
from tracker.analysis.embedding.networks.device import best_device, computing_on
from tracker.analysis.embedding.networks.model import model_from
from tracker.analysis.embedding.networks.model_file import StoredModel
from tracker.analysis.embedding.report.colouring import coloured
from tracker.analysis.embedding.report.page import Counts, write_report
from tracker.analysis.embedding.report.sample import samples_of
from tracker.analysis.tables.writing import write_table


@dataclass(frozen=True)
class Applied:
    out: Path
    recordings: int
    poses: int
    behaviours: int
    fates: Fates


def apply(
    stored: StoredModel, surveys: list[Survey], outputs: list[Path], workers: Workers, fates: Fates
) -> Counts:
    vectors_path, table_path, report_path = outputs
    model, device, step_s = model_from(stored), best_device(), stored.facts.time_step_s
    surveys = with_strays_marked(surveys, workers, fates)
    samples = samples_of(surveys, step_s)
    wanted = [Wanted(survey, survey.frames, samples[survey.path].pictured) for survey in surveys]
    rows, shown, poses, behaviours = [], [], 0, 0
    with computing_on(device), vector_file(vectors_path, stored.facts) as file:
        for one in embed(model.to(device), step_s, wanted, workers, fates):
            file.add(one)
            rows.append(table_row(one))
            shown.append(sample := samples[one.survey.path])
            sample.fill(one.pose.vectors, one.behaviour.vectors, one.thumbnails)
            poses, behaviours = poses + len(one.pose.vectors), behaviours + len(one.behaviour.vectors)
        if not rows:
            raise fates.refusal()
    write_table(pd.DataFrame(rows), table_path)
    counts = Counts(len(rows), poses, behaviours)
    write_report(report_path, stored.path.name, step_s, coloured(shown, workers, fates), counts, fates)
    return counts
