"""The CSV tables of the output folder. One is None where the results lack its part."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd

from tracker.analysis.phenotype.report import findings
from tracker.analysis.phenotype.report.words import (
    NONE_OF_THESE,
    feature_label,
    feature_unit,
    strain_names,
)
from tracker.analysis.phenotype.results import Results


def _recordings(results: Results) -> pd.DataFrame:
    columns: dict[str, Any] = {
        "name": results.row_names,
        "strain": strain_names(results, results.strain_of_row, ""),
    }
    if validation := results.validation:
        columns["predicted"] = strain_names(results, validation.recommended.predicted, "")
        columns["predicted_published"] = strain_names(results, validation.published.predicted, "")
    if clusters := results.clusters:
        for name, k in (("cluster_gap", clusters.k_gap), ("cluster_jump", clusters.k_jump)):
            columns[name] = clusters.partitions[k - 1].cluster_of_row + 1
    if results.components:
        columns |= {f"component_{axis}": scores for axis, scores in enumerate(results.components.scores.T, 1)}
    return pd.DataFrame(columns)


def _effects(results: Results) -> pd.DataFrame | None:
    if not (effects := results.effects):
        return None
    compared, width = np.array(findings.compared_strains(effects), np.intp), len(results.features)
    strains, features = np.repeat(compared, width), np.tile(range(width), len(compared))
    names = [results.features[feature] for feature in features]
    return pd.DataFrame(
        {
            "strain": strain_names(results, strains),
            "control": effects.control,
            "feature": names,
            "description": list(map(feature_label, names)),
            "unit": list(map(feature_unit, names)),
            "mean": effects.means[strains, features],
            "control_mean": effects.means[results.strains.index(effects.control), features],
            **{
                name: getattr(effects, name)[strains, features]
                for name in ("hedges_g", "g_low", "g_high", "p", "q")
            },
            "differs": (effects.q[strains, features] <= effects.false_discovery_rate).astype(int),
        }
    )


def _resemblance(results: Results) -> pd.DataFrame | None:
    rows = [
        (row.name, row.strain, row.verdict or NONE_OF_THESE, rank, *astuple(match))
        for row in results.resemblances
        for rank, match in enumerate(row.matches, 1)
    ]
    header = ["name", "strain", "resembles", "rank", "known_strain", "probability", "distance", "typicality"]
    return pd.DataFrame(rows, columns=header) if rows else None


def _ranking(results: Results) -> pd.DataFrame | None:
    if not (selection := results.selection):
        return None
    names = [results.features[feature] for feature in selection.ranking]
    ranks = np.arange(len(names))
    return pd.DataFrame(
        {
            "rank": ranks + 1,
            "feature": names,
            "description": list(map(feature_label, names)),
            "selected": (ranks < selection.kept).astype(int),
        }
    )


def _errors(results: Results) -> pd.DataFrame | None:
    if not (selection := results.selection):
        return None
    columns = selection.feature_counts, selection.errors, selection.error_sds, selection.pair_errors
    return pd.DataFrame(dict(zip(("features", "error", "error_sd", "pair_error"), columns, strict=True)))


def _variance(results: Results) -> pd.DataFrame | None:
    if not results.components:
        return None
    shares = results.components.variance_share
    return pd.DataFrame({"component": np.arange(len(shares)) + 1, "share": shares, "total": shares.cumsum()})


def _scalings(results: Results) -> pd.DataFrame | None:
    scalings = results.scalings
    return pd.DataFrame({"components": scalings.component_counts, **scalings.errors}) if scalings else None


def _cluster_counts(results: Results) -> pd.DataFrame | None:
    if not (clusters := results.clusters):
        return None
    curves = {name: getattr(clusters, name) for name in ("within", "gap", "gap_error", "jump")}
    return pd.DataFrame({"k": clusters.ks, **curves})


def _clusters_by_strain(results: Results) -> pd.DataFrame | None:
    rows = [
        (partition.k, results.strains[strain], cluster + 1, count)
        for partition in (results.clusters.partitions if results.clusters else ())
        if partition.by_strain is not None
        for (strain, cluster), count in np.ndenumerate(partition.by_strain)
    ]
    return pd.DataFrame(rows, columns=["k", "strain", "cluster", "rows"]) if rows else None


def _by_strain(values: Any, results: Results, columns: Sequence[str] = ()) -> pd.DataFrame | None:
    if values is None:
        return None
    frame = pd.DataFrame(values, columns=columns or results.strains)
    frame.insert(0, "strain", results.strains, allow_duplicates=True)
    return frame


TABLES: dict[str, Callable[[Results], pd.DataFrame | None]] = {
    "recordings.csv": _recordings,
    "effects.csv": _effects,
    "resemblance.csv": _resemblance,
    "confusion.csv": lambda r: _by_strain(r.validation and r.validation.recommended.confusion, r),
    "confusion_published.csv": lambda r: _by_strain(r.validation and r.validation.published.confusion, r),
    "confusion_all_features.csv": lambda r: _by_strain(r.selection and r.selection.confusion_all, r),
    "confusion_selected_features.csv": lambda r: _by_strain(r.selection and r.selection.confusion_kept, r),
    "prototypes.csv": lambda r: _by_strain(r.prototypes and r.prototypes.centres, r, r.features),
    "prototype_distances.csv": lambda r: _by_strain(r.prototypes and r.prototypes.distances, r),
    "nearest_prototype.csv": lambda r: _by_strain(r.prototypes and r.prototypes.nearest, r),
    "feature_ranking.csv": _ranking,
    "selection_errors.csv": _errors,
    "variance.csv": _variance,
    "scaling_errors.csv": _scalings,
    "cluster_counts.csv": _cluster_counts,
    "clusters_by_strain.csv": _clusters_by_strain,
}
